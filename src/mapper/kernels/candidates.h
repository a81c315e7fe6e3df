// From a read's sorted hits to the loci that are worth aligning.
//
// A candidate is a locus, under a hash that breaks ties, under its votes: the number of the read's
// cells that its hits cover.

enum { CLUSTER_WIDTH = 14, LOCUS_BITS = POSITION_BITS + 1, VOTES_SHIFT = 57 };

KW_FUNCTION uint votes_in(ulong candidate) { return (uint)(candidate >> VOTES_SHIFT); }
KW_FUNCTION uint strand_in(ulong candidate) { return (uint)(candidate >> POSITION_BITS) & 1; }
KW_FUNCTION ulong locus_of_hit(ulong hit) { return hit / READ_CELLS / READ_CELLS; }

KW_FUNCTION ulong cells_of_hit(ulong hit) {
  const ulong all = ~(ulong)0;
  return all << (hit / READ_CELLS % READ_CELLS) & all >> (READ_CELLS - 1 - hit % READ_CELLS);
}

KW_FUNCTION ulong candidate_at(ulong locus, ulong cells, uint read_hash) {
  const ulong votes = popcount((uint)cells) + popcount((uint)(cells >> 32));
  const ulong luck = scrambled(locus ^ (ulong)read_hash << 32) >> (64 - VOTES_SHIFT + LOCUS_BITS);
  return votes << VOTES_SHIFT | luck << LOCUS_BITS | locus;
}

// Keeps the best in descending order, and returns how many there now are.
KW_FUNCTION uint rank_candidate(ulong candidate, __global ulong* best, uint count, uint room) {
  if (count == room && candidate < best[count - 1]) return count;
  uint place = min(count, room - 1);
  for (; place > 0 && best[place - 1] < candidate; --place) best[place] = best[place - 1];
  best[place] = candidate;
  return min(count + 1, room);
}

KW_FUNCTION uint pick_candidates(__global const ulong* hits, uint hit_count, uint read_hash,
                                 __global ulong* best, uint room) {
  uint count = 0;
  for (uint i = 0; i < hit_count;) {
    const ulong first = locus_of_hit(hits[i]);
    ulong cells = 0;
    for (; i < hit_count && locus_of_hit(hits[i]) <= first + CLUSTER_WIDTH; ++i)
      cells |= cells_of_hit(hits[i]);
    const ulong middle = (first + locus_of_hit(hits[i - 1])) / 2;
    count = rank_candidate(candidate_at(middle, cells, read_hash), best, count, room);
  }
  return count;
}
