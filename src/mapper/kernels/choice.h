// Chooses which of a read's candidates (candidates.h) are worth a Smith-Waterman score: those with
// nearly as many votes as the best, and those at a valid insert from one of the mate's.

// A read to search for. Its mate's query is `to_mate` places on, which is 0 if it has none.
typedef struct Query {
  uint read;
  int to_mate;
} Query;

// Inserts are signed (see LibraryStats::insert_between), and here they wrap around.
typedef struct Choice {
  ulong shortest_insert;
  ulong inserts;  // How many sizes are valid, from the shortest on.
  uint is_same_strand;
  uint least_votes;  // As a share of the best candidate's, in which ALL_VOTES is the whole.
} Choice;

enum { ALL_VOTES = 1 << 16 };

KW_FUNCTION ulong locus_in(ulong candidate) { return candidate & (((ulong)1 << LOCUS_BITS) - 1); }

// A library with both mates on one strand is like any other once its second mates are turned round.
KW_FUNCTION bool faces_forward(PackedRead read, ulong locus, uint is_same_strand) {
  return strand_in(locus) == (is_same_strand & read.is_second_mate);
}

KW_FUNCTION uint strand_of_mate(ulong locus, uint is_same_strand) {
  return strand_in(locus) ^ is_same_strand ^ 1;
}

// The valid loci of the mate form one range, of Choice::inserts from this one on. At an end of the
// reference, the range may reach into the other strand.
KW_FUNCTION ulong first_mate_locus(ulong locus, PackedRead read, uint mate_length, Choice choice) {
  const ulong ahead = faces_forward(read, locus, choice.is_same_strand)
                          ? choice.shortest_insert - mate_length
                          : read.length - (choice.shortest_insert + choice.inserts - 1);
  return locus_at(strand_of_mate(locus, choice.is_same_strand), position_in(locus)) + ahead;
}

KW_FUNCTION bool fits_a_mate(ulong candidate, PackedRead read, uint mate_length,
                             __global const ulong* mates, uint count, Choice choice) {
  const ulong strand_start = locus_at(strand_of_mate(candidate, choice.is_same_strand), 0);
  const ulong wanted = first_mate_locus(candidate, read, mate_length, choice);
  ulong fits = 0;
  for (uint i = 0; i < count; ++i) {
    const ulong locus = locus_in(mates[i]);
    fits |= (ulong)(locus - wanted < choice.inserts) &
            (ulong)((locus ^ strand_start) >> POSITION_BITS == 0);
  }
  return fits != 0;
}

// Whether candidate number `rank` of query number `item` is chosen. Each query has `room` places.
KW_FUNCTION bool is_chosen(size_t item, uint rank, __global const Query* queries,
                           __global const PackedRead* reads, __global const SeedStats* seed_stats,
                           __global const ulong* candidates, uint room, Choice choice) {
  if (rank >= seed_stats[item].candidates) return false;
  const ulong candidate = candidates[item * room + rank];
  if (votes_in(candidate) * ALL_VOTES >= votes_in(candidates[item * room]) * choice.least_votes)
    return true;
  const size_t mate = item + (size_t)queries[item].to_mate;
  return mate != item &&
         fits_a_mate(candidate, reads[queries[item].read], reads[queries[mate].read].length,
                     candidates + mate * room, min(seed_stats[mate].candidates, room), choice);
}
