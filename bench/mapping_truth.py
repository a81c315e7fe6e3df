"""Judges alignments of wgsim's reads, whose names tell where their fragment came from."""

import re
from dataclasses import dataclass
from pathlib import Path

TOLERANCE = 20
CONFIDENT = 30
UNMAPPED, REVERSE, NOT_PRIMARY = 0x4, 0x10, 0x900


@dataclass
class Accuracy:
    reads: int = 0
    correct: int = 0
    confident: int = 0
    confidently_wrong: int = 0

    @property
    def percent(self) -> float:
        return 100 * self.correct / self.reads


def is_correct(name: str, flags: int, contig: str, position: int, cigar: str) -> bool:
    """Whether the read's unclipped 5' end is near its end of the fragment."""
    origin, start, end, *_ = name.rsplit("_", 5)
    if flags & UNMAPPED or contig != origin:
        return False
    if not flags & REVERSE:
        clip = re.match(r"(\d+)[SH]", cigar)
        return abs(position - (int(clip[1]) if clip else 0) - int(start)) <= TOLERANCE
    covered = sum(map(int, re.findall(r"(\d+)(?:[MD]|[SH]$)", cigar)))
    return abs(position + covered - 1 - int(end)) <= TOLERANCE


def accuracy_of(sam: Path, most_reads: int) -> Accuracy:
    found = Accuracy()
    with sam.open() as lines:
        for line in lines:
            if found.reads == most_reads:
                break
            if line.startswith("@"):
                continue
            name, flags, contig, position, quality, cigar, _ = line.split("\t", 6)
            if int(flags) & NOT_PRIMARY:
                continue
            correct = is_correct(name, int(flags), contig, int(position), cigar)
            found.reads += 1
            found.correct += correct
            found.confident += int(quality) >= CONFIDENT
            found.confidently_wrong += int(quality) >= CONFIDENT and not correct
    return found
