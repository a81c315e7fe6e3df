// A work-item searches for one read, in scratch memory of its own.

// Shell's sort, with Knuth's gaps: in place, and without recursion.
KW_FUNCTION void sort_hits(__global ulong* hits, uint count) {
  uint gap = 1;
  while (gap < count / 3) gap = 3 * gap + 1;
  for (; gap > 0; gap /= 3) {
    for (uint i = gap; i < count; ++i) {
      const ulong hit = hits[i];
      uint place = i;
      for (; place >= gap && hits[place - gap] > hit; place -= gap) hits[place] = hits[place - gap];
      hits[place] = hit;
    }
  }
}

KW_KERNEL void find_candidates(__global const uint* wanted, uint count,
                               __global const PackedRead* reads, __global const Bases* words,
                               __global const uint* bucket_starts, __global const ulong* entries,
                               SeedShape shape, Effort effort, __global Seed* all_seeds,
                               __global ulong* all_hits, __global Findings* all_findings,
                               __global ulong* candidates) {
  const size_t item = get_global_id(0);
  if (item >= count) return;
  const PackedRead read = reads[wanted[item]];
  __global Seed* const seeds = all_seeds + item * MOST_SEEDS;
  __global ulong* const hits = all_hits + item * effort.most_hits;

  Findings findings = {0, list_seeds(words, read, shape, seeds), 0, 0};
  for (uint i = 0; i < findings.seeds; ++i) open_bucket(&seeds[i], bucket_starts);
  close_in(seeds, findings.seeds, effort.most_copies, entries);
  const uint hit_count =
      gather_hits(seeds, &findings, read.length, shape.length, effort, entries, hits);
  sort_hits(hits, hit_count);
  findings.candidates =
      pick_candidates(hits, hit_count, read.hash, candidates + item * effort.most_candidates,
                      effort.most_candidates);
  all_findings[item] = findings;
}

KW_KERNEL void scan_windows(__global const Window* windows, uint count,
                            __global const PackedRead* reads, __global const Bases* words,
                            __global const Bases* reference, uint is_bisulfite,
                            __global Sightings* sightings) {
  const size_t item = get_global_id(0);
  if (item >= count) return;
  const Window window = windows[item];
  sightings[item] = scan_window(window, reference, words, reads[window.read], is_bisulfite);
}
