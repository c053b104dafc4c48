// One clock and one time zone on every machine. Python's libc asks Date for both.
// The variable TZ cannot set the zone, since Deno ignores it on Windows.
const MINUTES_AHEAD = 9 * 60; // as in the other sandbox
const AHEAD = MINUTES_AHEAD * 60_000;
const MachineDate = Date;

globalThis.Date = class extends MachineDate {
  constructor(...parts) {
    const isLocalTime = parts.length > 1;
    super(...(isLocalTime ? [MachineDate.UTC(...parts) - AHEAD] : parts));
  }

  getTimezoneOffset() {
    return -MINUTES_AHEAD;
  }

  // It would otherwise count in whole milliseconds.
  static now() {
    return Number(Temporal.Now.instant().epochNanoseconds / 1000n) / 1000;
  }
};

for (const unit of ["FullYear", "Month", "Date", "Day", "Hours", "Minutes", "Seconds"]) {
  Date.prototype[`get${unit}`] = function () {
    return new MachineDate(this.getTime() + AHEAD)[`getUTC${unit}`]();
  };
}
