// The limits on files that the grader cannot keep from outside. It measures the folder itself.
export function limitFiles({ FS, ERRNO_CODES }, fileSize, scratchSize) {
  const { NODEFS } = FS.filesystems;
  const { setattr } = NODEFS;
  const { write } = NODEFS.stream_ops;
  const { unlink } = NODEFS.node_ops;

  // A deleted file is in no folder, and takes room for as long as it is open.
  const deleted = new WeakSet();
  NODEFS.node_ops.unlink = (parent, name) => {
    const node = FS.lookupNode(parent, name);
    unlink(parent, name);
    deleted.add(node);
  };
  const sizeOfDeleted = () =>
    FS.streams
      .filter((stream) => stream && deleted.has(stream.node))
      .reduce((total, stream) => total + NODEFS.stream_ops.getattr(stream).size, 0);

  // As with Linux's RLIMIT_FSIZE, a write stops at the limit, and the next one fails.
  NODEFS.stream_ops.write = (stream, heap, at, length, position) => {
    if (length && position >= fileSize) throw new FS.ErrnoError(ERRNO_CODES.EFBIG);
    if (deleted.has(stream.node) && sizeOfDeleted() > scratchSize) {
      throw new FS.ErrnoError(ERRNO_CODES.ENOSPC);
    }
    return write(stream, heap, at, Math.min(length, fileSize - position), position);
  };
  NODEFS.setattr = (file, node, changes, ...rest) => {
    if (changes.size > fileSize) throw new FS.ErrnoError(ERRNO_CODES.EFBIG);
    return setattr(file, node, changes, ...rest);
  };
}
