// Sums a row's weights by key: in registers, then in the team's slice of a local hash table, and
// for a hub's chunks in a global one. Tables hold key + 1, so that zeroed memory is empty.

#define SLOTS_PER_ITEM (SLOTS_PER_ARC * ARCS_PER_ITEM)
#define CHUNK_SLOTS (KW_GROUP_SIZE * SLOTS_PER_ITEM)

typedef struct {
  Weight sums[CHUNK_SLOTS];
  uint keys[CHUNK_SLOTS];
} LocalHashMap;

typedef struct {
  Weight sum;
  uint key;
} HubSlot;

KW_FUNCTION uint home_slot(uint key, uint slots) { return mul_hi(key * 0x9E3779B1U, slots); }

KW_FUNCTION Arcs merged_within_item(Arcs arcs) {
#pragma unroll
  for (uint i = 1; i < ARCS_PER_ITEM; ++i) {
#pragma unroll
    for (uint earlier = 0; earlier < i; ++earlier) {
      if (arcs.keys[earlier] != arcs.keys[i]) continue;
      arcs.weights[earlier] += arcs.weights[i];
      arcs.weights[i] = 0;
    }
  }
  return arcs;
}

// Returns the slot if this call inserted the key, and CHUNK_SLOTS if not. The inserter keeps its
// own weight in a register, so a key that occurs once costs one atomic.
KW_FUNCTION uint claim_or_add(uint key, Weight weight, RowTeam team,
                              KW_LOCAL LocalHashMap* hash_map) {
  const uint slots = team.size * SLOTS_PER_ITEM;
  const uint slice = (local_id() - team.rank) * SLOTS_PER_ITEM;
  uint slot = home_slot(key, slots);
  uint found = atomic_cmpxchg(&hash_map->keys[slice + slot], 0U, key + 1);
  while (found != 0 && found != key + 1) {
    slot = (slot + 1) & (slots - 1);
    found = atomic_cmpxchg(&hash_map->keys[slice + slot], 0U, key + 1);
  }
  if (found != 0) local_add_weight(&hash_map->sums[slice + slot], weight);
  return found == 0 ? slice + slot : CHUNK_SLOTS;
}

// Leaves one arc in the team for each key, with that key's whole weight.
KW_FUNCTION Arcs merged_within_team(Arcs arcs, RowTeam team, KW_LOCAL LocalHashMap* hash_map) {
  arcs = merged_within_item(arcs);
  const bool shared = team.size > 1;
#pragma unroll
  for (uint i = 0; i < SLOTS_PER_ITEM; ++i) {
    if (!shared) continue;
    hash_map->keys[i * KW_GROUP_SIZE + local_id()] = 0;
    hash_map->sums[i * KW_GROUP_SIZE + local_id()] = 0;
  }
  group_barrier();
  uint claimed[ARCS_PER_ITEM];
#pragma unroll
  for (uint i = 0; i < ARCS_PER_ITEM; ++i) {
    const bool adds = shared && arcs.weights[i] != 0;
    claimed[i] = adds ? claim_or_add(arcs.keys[i], arcs.weights[i], team, hash_map) : CHUNK_SLOTS;
  }
  group_barrier();
#pragma unroll
  for (uint i = 0; i < ARCS_PER_ITEM; ++i) {
    if (!shared) continue;
    arcs.weights[i] = claimed[i] != CHUNK_SLOTS ? arcs.weights[i] + hash_map->sums[claimed[i]] : 0;
  }
  return arcs;
}

// A hub's table takes the slots of all its chunks, but uses no more than `key_count` keys need.
KW_FUNCTION __global HubSlot* hub_table(RowTeam team, __global HubSlot* tables) {
  return tables + (ulong)(team.task - team.chunk) * CHUNK_SLOTS;
}

KW_FUNCTION uint hub_slot_count(RowTeam team, uint key_count) {
  return 2 * min(team.row_length, key_count);
}

// A merged hub's arcs are in the order of its table. With the same hash as in home_slot(), the keys
// of each chunk would then all collide in the local table.
KW_FUNCTION void add_to_hub(uint key, Weight weight, __global HubSlot* table, uint slots) {
  uint slot = mul_hi((key ^ key >> 15) * 0x2C1B3C6DU, slots);
  uint found = atomic_cmpxchg(&table[slot].key, 0U, key + 1);
  while (found != 0 && found != key + 1) {
    slot = slot + 1 < slots ? slot + 1 : 0;
    found = atomic_cmpxchg(&table[slot].key, 0U, key + 1);
  }
  global_add_weight(&table[slot].sum, weight);
}

KW_FUNCTION void add_arcs_to_hub(Arcs arcs, __global HubSlot* table, uint slots) {
#pragma unroll
  for (uint i = 0; i < ARCS_PER_ITEM; ++i) {
    if (arcs.weights[i] != 0) add_to_hub(arcs.keys[i], arcs.weights[i], table, slots);
  }
}

// Takes ARCS_PER_ITEM slots, a group's width apart, out of the table, and leaves them empty.
KW_FUNCTION Arcs drain_hub_slots(__global HubSlot* table, ulong first, uint slots) {
  Arcs arcs;
#pragma unroll
  for (uint i = 0; i < ARCS_PER_ITEM; ++i) {
    const ulong slot = first + i * KW_GROUP_SIZE;
    arcs.keys[i] = slot < slots ? table[slot].key - 1 : 0;
    arcs.weights[i] = slot < slots ? table[slot].sum : 0;
  }
#pragma unroll
  for (uint i = 0; i < ARCS_PER_ITEM; ++i) {
    if (arcs.weights[i] == 0) continue;
    table[first + i * KW_GROUP_SIZE].key = 0;
    table[first + i * KW_GROUP_SIZE].sum = 0;
  }
  return arcs;
}
