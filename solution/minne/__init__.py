"""The reference solution: one module for each lesson of the course."""

from minne.evaluation import evaluate
from minne.forgetting import Memory, test_forget
from minne.guard import answer, answer_for
from minne.records import RecordStore, test_delete
from minne.storage import DiskMemory
from minne.swedish import STOP_WORDS, clauses

__all__ = [
    "STOP_WORDS",
    "DiskMemory",
    "Memory",
    "RecordStore",
    "answer",
    "answer_for",
    "clauses",
    "evaluate",
    "test_delete",
    "test_forget",
]
