"""Hints, given one at a time."""

import textwrap
from collections import Counter

HINTS = {
    "1.1": (
        "add only has to keep its five arguments together. All the thinking is in recall.",
        "Do recall in two stages: collect the records that could be the answer, then choose one.",
        "Three conditions decide the first stage. For the second, see the key argument of max, "
        "and deal with an empty collection before you call it.",
    ),
    "1.2": (
        "Think of the records that stay, rather than those that go.",
        "Build a new list of them. A record stays if it differs in its user, its key, or both.",
    ),
    "1.3": (
        "A test has three parts: fill a store from make_store(), call delete, assert with recall.",
        "Go through the five bugs. For each, which record must be in the store for it to show?",
        "Recall at a time when no record has expired, or expiry does delete's work for it. "
        "The last bug needs no assert: the call itself raises.",
    ),
    "2.1": (
        "There are two questions here: is the key there, and what is its value? Ask them in turn.",
        "get cannot tell a stored None from a missing key, and [ ] changes a defaultdict. "
        "Which operator looks only at the keys?",
    ),
    "2.2": (
        "Ask the store's recall, and look at what it gives when nothing is held.",
        "`if value:` treats 0 like None. Test for None itself.",
    ),
    "3.1": (
        "An episode is a dict with the four keys named in __init__. Its id comes from next_id.",
        "datetime.now takes a time zone, and a datetime has a method that writes ISO 8601. "
        "Call them inside remember: a default argument is worked out only once.",
    ),
    "3.2": (
        "In tokenize, turn each character that is no letter or digit into a space (see "
        "str.isalnum). Or see re.findall, where \\w matches å, ä and ö, and [a-z] does not.",
        "Sets have an operator for what they share. Drop the episodes that share nothing.",
        "Tuples sort by their first item, then their second. Which two things decide the order?",
    ),
    "3.3": (
        'Compare len("é") with len("e\\u0301"). The separate accent counts as no letter.',
        "Read about unicodedata.normalize. Which form joins letter and accent, "
        "and must that happen before or after the split into words?",
    ),
    "4.1": (
        "Get fact_in right first, one row of the table at a time. Two rows are special cases "
        "of the last one.",
        "Lower the case and strip the closing punctuation. Then see startswith, removeprefix and "
        "partition. The space after min is what makes it a whole word.",
        "Let consolidate start from no facts and walk the episodes from oldest to newest. "
        "What does a dict do when a key is set twice?",
    ),
    "4.2": (
        "Tidy the question first: lower case, no question mark. Three questions are then fixed "
        "strings, and the rest follow one pattern.",
        "answer has three exits, in order: the fact, an episode, vet inte.",
        "For the episode, make a new query from the question's words that are not stop words, "
        "and give it to recall.",
    ),
    "4.3": (
        "Teach fact_in the two new forms. Then let claims_in call it on each of clauses(text), "
        "and let consolidate call claims_in.",
        "A negated clause without its inte or aldrig is an ordinary statement. "
        "Its key and value say what is being denied.",
        "After a denial, the episode search in answer can still find the old statement. "
        "claims_in can tell answer whether an episode denies the key that was asked for.",
    ),
    "5.1": (
        "A session's words live in two attributes. Entries of both say where they came from.",
        "Build each anew from what stays, as in delete. Leave next_id alone.",
        "If an older value does not come back, does lesson 4's consolidate read every episode?",
    ),
    "5.2": (
        "You need two sessions that each give a fact, and a consolidate before you forget one.",
        "Straight after forget, look at both episodes and facts: what must be gone, and what "
        "must be left? Keys and session numbers are safer to compare than values.",
    ),
    "5.3": (
        "Print vars(memory) after a forget. Is there more than episodes, facts and next_id?",
        "Rebuild or empty each index and cache in forget. functools.lru_cache counts too.",
    ),
    "6.1": (
        "Write is_right first. Then one loop over the sessions, with the four actions in order.",
        "Your tokenize gives the words of the reply and of the value. Do the value's words come "
        "in a row among the reply's? With regular expressions, see \\b and re.escape.",
        "Keep three lists of True and False, one for each rate. Make one memory before the loop, "
        "and another inside it.",
    ),
    "6.2": (
        "There is nothing new to write. The check names the earlier task or the wrong answers.",
        "Mend the earlier notebook, save it, then run this notebook from the top.",
    ),
    "6.3": (
        "Compare SCRIPT with a real chat. What do people say that the script never does?",
        "Pick one such sentence and say it to the agent. What it does is your evidence.",
    ),
}

_asked: Counter[str] = Counter()


def hint(task_id: str) -> None:
    """Print one more hint for a task, after those that were shown before."""
    task_id = str(task_id)
    if task_id not in HINTS:
        print(f"There is no task {task_id}. Try one of {', '.join(HINTS)}.")
        return
    hints = HINTS[task_id]
    _asked[task_id] += 1
    for number, text in enumerate(hints[: _asked[task_id]], 1):
        print(textwrap.fill(f"Hint {number} of {len(hints)}: {text}", 88, subsequent_indent="  "))
    if _asked[task_id] < len(hints):
        print("Run this again for the next one.")
