// Clusters two triangles that one edge joins.
#include <iostream>
#include <kernwell/communities.hpp>

int main() {
  const std::vector<std::uint64_t> offsets{0, 2, 4, 7, 10, 12, 14};
  const std::vector<std::uint32_t> targets{1, 2, 0, 2, 0, 1, 3, 2, 4, 5, 3, 5, 3, 4};

  const kernwell::Communities found = kernwell::louvain({offsets, targets});

  std::cout << found.count << " communities, modularity " << found.modularity << ':';
  for (const std::uint32_t label : found.labels) std::cout << ' ' << label;
  std::cout << '\n';
}
