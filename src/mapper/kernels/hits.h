// Seed lookup: lists a read's seeds, finds them in the index (seeds.h), and writes a hit for each
// occurrence. A read is divided into READ_CELLS equal cells, and a hit records which of them its
// seed covers.

enum { MAX_SEEDS_PER_STRAND = 160, MAX_SEEDS = 2 * MAX_SEEDS_PER_STRAND, READ_CELLS = 64 };

typedef struct SearchLimits {
  uint max_copies;  // A seed with more occurrences is extended, or else counts as frequent.
  uint max_hits;
  uint max_candidates;
} SearchLimits;

typedef struct Seed {
  uint first;  // Its bucket at first, and then the first of its entries.
  uint copies;
  uint fingerprints;
  ushort offset;
  uchar strand;
  uchar level;
} Seed;

// Counts from a read's seed lookup, from which the MAPQ model estimates p_missed.
typedef struct SeedStats {
  uint candidates;
  uint seeds;
  uint grown_seeds;  // Those that had too many copies at first.
  uint frequent_seeds;
} SeedStats;

// A long read's seeds are thinned to fit.
KW_FUNCTION uint list_seeds(__global const Bases* words, PackedRead read, SeedShape shape,
                            __global Seed* seeds) {
  const uint spacing = (read.length + MAX_SEEDS_PER_STRAND - 1) / MAX_SEEDS_PER_STRAND;
  uint count = 0;
  for (uint strand = 0; strand < 2; ++strand) {
    __global const Bases* const sequence = strand_of(words, read, strand);
    const uint conversion = conversion_of(read, strand, shape.is_bisulfite);
    uint min_offset = 0;
    for (uint word = 0; 32 * word + shape.length <= read.length; ++word) {
      uint starts = seed_starts_in(sequence, word, shape, conversion);
      for (; starts != 0; starts &= starts - 1) {
        const uint offset = 32 * word + lowest_bit(starts);
        if (offset < min_offset) continue;
        min_offset = offset + spacing;
        const SeedKey key = key_at(sequence, offset, shape, conversion);
        const Seed seed = {key.bucket, 0, key.fingerprints, (ushort)offset, (uchar)strand, 0};
        seeds[count++] = seed;
      }
    }
  }
  return count;
}

KW_FUNCTION void open_bucket(__global Seed* seed, __global const uint* bucket_starts) {
  const uint bucket = seed->first;
  seed->first = bucket_starts[bucket];
  seed->copies = bucket_starts[bucket + 1] - bucket_starts[bucket];
}

// Moves the seeds with more than `most` entries to the front, and returns their number.
KW_FUNCTION uint gather_long_ranges(__global Seed* seeds, uint count, uint most) {
  uint gathered = 0;
  for (uint i = 0; i < count; ++i) {
    const Seed seed = seeds[i];
    if (seed.copies <= most) continue;
    seeds[i] = seeds[gathered];
    seeds[gathered++] = seed;
  }
  return gathered;
}

// Bisects long buckets down to the entries around each seed's fingerprints, with a margin that
// still shows at each level whether it has too many copies. The seeds take turns, so that their
// cache misses overlap.
KW_FUNCTION void narrow_buckets(__global Seed* seeds, uint count, uint max_copies,
                                __global const ulong* entries) {
  const uint margin = max_copies + 1;
  while (count > 0) {
    count = gather_long_ranges(seeds, count, 3 * margin);
    for (uint i = 0; i < count; ++i) {
      const uint middle = seeds[i].copies / 2;
      const uint is_behind =
          (uint)(entries[seeds[i].first + middle] >> POSITION_BITS < seeds[i].fingerprints);
      seeds[i].first += is_behind * (middle - margin);
      seeds[i].copies = middle + margin + is_behind * (seeds[i].copies % 2);
    }
  }
}

// Narrows the seed's range to the entries that match its fingerprints up to `level`. The binary
// searches for the two ends have no branch, and run together so that their loads overlap.
KW_FUNCTION Seed at_level(Seed seed, uint level, __global const ulong* entries) {
  seed.level = (uchar)level;
  if (seed.copies == 0) return seed;
  const uint unused = FINGERPRINT_BITS * (SEED_LEVELS - 1 - level);
  const ulong least = (ulong)(seed.fingerprints >> unused) << (POSITION_BITS + unused);
  const ulong most = least | (((ulong)1 << (POSITION_BITS + unused)) - 1);
  uint end = seed.first;
  for (uint count = seed.copies; count > 1; count -= count / 2) {
    seed.first += count / 2 & (0 - (uint)(entries[seed.first + count / 2] < least));
    end += count / 2 & (0 - (uint)(entries[end + count / 2] <= most));
  }
  seed.first += (uint)(entries[seed.first] < least);
  seed.copies = end + (uint)(entries[end] <= most) - seed.first;
  return seed;
}

// Extends a seed until it has at most `max_copies`, the read ends, or no copy would match.
KW_FUNCTION Seed grown(Seed seed, uint max_copies, uint last_offset,
                       __global const ulong* entries) {
  while (seed.copies > max_copies && seed.level + 1 < SEED_LEVELS &&
         seed.offset + growth_at(seed.level + 1U) <= last_offset) {
    const Seed longer = at_level(seed, seed.level + 1U, entries);
    if (longer.copies == 0) break;
    seed = longer;
  }
  return seed;
}

// Extends the seeds, and halves the limit on copies until all hits fit. Returns that limit.
KW_FUNCTION uint grow_seeds(__global Seed* seeds, uint count, uint last_offset, SearchLimits limits,
                            __global const ulong* entries) {
  for (uint i = 0; i < count; ++i) seeds[i] = at_level(seeds[i], 0, entries);
  for (uint max_copies = limits.max_copies;; max_copies /= 2) {
    uint hits = 0;
    for (uint i = 0; i < count; ++i) {
      if (seeds[i].copies > max_copies)
        seeds[i] = grown(seeds[i], max_copies, last_offset, entries);
      if (seeds[i].copies <= max_copies) hits += seeds[i].copies;
    }
    if (hits <= limits.max_hits) return max_copies;
  }
}

// A locus is a strand and a diagonal: the position at which that strand of the read would start.
KW_FUNCTION ulong locus_at(uint strand, ulong diagonal) {
  return (ulong)strand << POSITION_BITS | diagonal;
}

// The first and the last of the read's cells that a seed covers.
KW_FUNCTION uint cells_of_seed(Seed seed, uint read_length, uint seed_length) {
  const uint last_base = seed.offset + seed_length + growth_at(seed.level) - 1;
  return (uint)seed.offset * READ_CELLS / read_length * READ_CELLS +
         last_base * READ_CELLS / read_length;
}

// A frequent seed's hit covers one cell, out of only eight, so that it cannot outvote rare seeds.
KW_FUNCTION uint token_cell(Seed seed, uint read_length) {
  return seed.offset * 8U / read_length * (READ_CELLS / 8) * (READ_CELLS + 1);
}

// A hit packs its locus, its first cell and its last cell, from the high bits down.
KW_FUNCTION uint write_hits(Seed seed, uint copies, uint cells, __global const ulong* entries,
                            __global ulong* hits) {
  for (uint i = 0; i < copies; ++i) {
    const ulong diagonal = position_in(entries[seed.first + i]) - seed.offset;
    hits[i] = locus_at(seed.strand, diagonal) * READ_CELLS * READ_CELLS + cells;
  }
  return copies;
}

// Returns the number of hits. Frequent seeds fill what room is left with their first few copies,
// so that a read from a large family of repeats is placed in it.
KW_FUNCTION uint gather_hits(__global Seed* seeds, SeedStats* seed_stats, uint read_length,
                             uint seed_length, SearchLimits limits, __global const ulong* entries,
                             __global ulong* hits) {
  const uint max_copies =
      grow_seeds(seeds, seed_stats->seeds, read_length - seed_length, limits, entries);
  uint count = 0;
  for (uint i = 0; i < seed_stats->seeds; ++i) {
    const Seed seed = seeds[i];
    const bool is_frequent = seed.copies > max_copies;
    seed_stats->frequent_seeds += (uint)is_frequent;
    seed_stats->grown_seeds += (uint)(is_frequent || seed.level > 0);
    if (is_frequent || seed.copies == 0) continue;
    const uint cells = cells_of_seed(seed, read_length, seed_length);
    count += write_hits(seed, seed.copies, cells, entries, hits + count);
  }
  for (uint i = 0; i < seed_stats->seeds; ++i) {
    if (seeds[i].copies <= max_copies) continue;
    const uint copies = min(min(seeds[i].copies, 2U), limits.max_hits - count);
    count += write_hits(seeds[i], copies, token_cell(seeds[i], read_length), entries, hits + count);
  }
  return count;
}
