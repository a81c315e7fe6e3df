#!/usr/bin/env bash
# Writes one tool's golden outputs into FOLDER/TOOL, with the kernwell that is on the PATH.
# After a change that is meant to alter results, refresh them and review the difference:
#   PATH=build/bin:$PATH tests/golden/produce.sh TOOL cpu tests/golden/expected
set -euo pipefail
tool=$1 device=$2 out=$3/$1
in=$(dirname "$0")/inputs
mkdir -p "$out"

run() { kernwell "$@" --device "$device" --quiet; }
# The @PG line holds the command line and the version.
map() { run map -r "$in/genome.fa" --skip-save "$@" | grep -v '^@PG'; }
render() { run render "$@" --size 20x16 --samples 8; }

case $tool in
  graph)
    run louvain "$in/graph.csv" --hierarchy -o "$out/louvain.tsv"
    run leiden "$in/graph.csv" -o "$out/leiden.tsv"
    run leiden "$in/graph.csv" --objective cpm --resolution 0.05 --seed 3 -o "$out/cpm.tsv"
    for algorithm in "sssp --from 179 --parents" pagerank hits "components --strong" betweenness; do
      read -ra words <<<"$algorithm"
      run "${words[@]}" "$in/graph.csv" --directed -o "$out/${words[0]}.tsv"
    done
    ;;
  blur)
    run blur "$in/alpha.pam" --sigma 1.5 -o "$out/alpha.pam"
    run blur "$in/alpha.pam" --sigma 0.8,3 --linear --border mirror -o "$out/linear.pam"
    run blur "$in/deep.pgm" --sigma 12 --border wrap --rounding floor -o "$out/deep.pgm"
    run blur "$in/float.pfm" --sigma 2 --border constant -o "$out/float.pfm"
    run blur "$in/float.pfm" --sigma 1.2 --filter gradient -o "$out/gradient.pfm"
    ;;
  map)
    map -q "$in/pairs.fq" --paired >"$out/paired.sam"
    map -q "$in/bisulfite.fq" --bs-mapping >"$out/bisulfite.sam"
    map -q "$in/pairs.fq" --end-to-end --topn 2 --slam-seq 2 >"$out/slam.sam"
    ;;
  render)
    render "$in/scene.gltf" --env studio -o "$out/materials.pfm" \
      --albedo "$out/albedo.pfm" --normal "$out/normal.pfm"
    render "$in/../../../examples/room.obj" -o "$out/room.pfm"
    ;;
  *) echo "no tool '$tool': choose graph, blur, map or render" >&2 && exit 2 ;;
esac
