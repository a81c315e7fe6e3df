#pragma once

#include <kernwell/program.hpp>

namespace kernwell::graph {

struct LouvainKernels {
  Program moving;
  Program levels;

  Kernel assign_sub_rounds = moving.kernel("assign_sub_rounds");
  Kernel choose_moves = moving.kernel("choose_moves");
  Kernel search_hub_tables = moving.kernel("search_hub_tables");
  Kernel choose_hub_moves = moving.kernel("choose_hub_moves");
  Kernel sum_inflows = moving.kernel("sum_inflows");
  Kernel apply_moves = moving.kernel("apply_moves");

  Kernel measure_rows = levels.kernel("measure_rows");
  Kernel sum_strengths = levels.kernel("sum_strengths");
  Kernel count_strengths = levels.kernel("count_strengths");
  Kernel make_unit_strengths = levels.kernel("make_unit_strengths");
  Kernel make_singletons = levels.kernel("make_singletons");
  Kernel count_leaving_arcs = levels.kernel("count_leaving_arcs");
  Kernel make_coarse_vertices = levels.kernel("make_coarse_vertices");
  Kernel find_parents = levels.kernel("find_parents");
  Kernel gather_leaving_arcs = levels.kernel("gather_leaving_arcs");
  Kernel inherit_labels = levels.kernel("inherit_labels");
  Kernel inherit_totals = levels.kernel("inherit_totals");

  Kernel look_up = levels.kernel("look_up");
  Kernel join_first_members = levels.kernel("join_first_members");
  Kernel make_parts = levels.kernel("make_parts");
  Kernel hook_parts = levels.kernel("hook_parts");
  Kernel follow_hooks = levels.kernel("follow_hooks");
  Kernel name_parts_by_root = levels.kernel("name_parts_by_root");

  Kernel sum_cut = levels.kernel("sum_cut");
  Kernel sum_members = levels.kernel("sum_members");
  Kernel flag_first_members = levels.kernel("flag_first_members");
  Kernel list_communities = levels.kernel("list_communities");
  Kernel index_numbers = levels.kernel("index_numbers");
  Kernel index_singles = levels.kernel("index_singles");
};

}  // namespace kernwell::graph
