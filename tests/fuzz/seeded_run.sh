#!/usr/bin/env bash
# usage: seeded_run.sh BIN KIND [libFuzzer's options]
# Runs BIN/KIND_file_fuzzer from a small file of each format, most of them made by BIN/kernwell.
set -euo pipefail
bin=$(readlink -f "$1")
kind=$2
root=$(readlink -f "$(dirname "$0")/../..")
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
mkdir "$work/seeds"
kernwell() { ASAN_OPTIONS=detect_leaks=0 "$bin/kernwell" "$@" --quiet; }

seed_graph() {
  cp "$root"/tests/data/*.kwg .
  head -8 "$root/examples/borders.csv" >names
  printf 'Title\n"id";"from";"to";weight\n1;a;b;0,5\n2;"b ""x""";NA;1e3\n' >table
  printf "# Nodes: 3 Edges: 2\n1 2 {'weight': 3}\n2 3 {}\n" >networkx
  printf '%%%%MatrixMarket matrix coordinate real symmetric\n3 3 2\n2 1 .5\n3 2 20\n' >market
  printf '%%%%MatrixMarket matrix array real general\n2 2\n0\n1\n1\n0\n' >array
  printf '4 3 1\n2 1 3 1 4 1\n1 1\n1 1\n1 1\n' >metis
  kernwell louvain table -o weighted.graphml --device cpu
  kernwell louvain table -o weighted.gexf --device cpu
  gzip -k names
  # The first byte chooses the options.
  for file in *; do cat <(printf '\0') "$file" >"$file.graph" && rm "$file"; done
  printf '\20vertex,community\n1,a\n2,a\n3,b\n' >labels
}

seed_image() {
  printf 'P3 2 2 255 1 2 3 4 5 6 7 8 9 10 11 12\n' >plain.ppm
  printf '#?RADIANCE\nFORMAT=32-bit_rle_rgbe\n\n-Y 1 +X 2\n\200\200\200\200abcd' >sky.hdr
  for format in png jpg ppm pam pfm exr tif webp; do
    kernwell blur plain.ppm --sigma 0 --device cpu -o "image.$format"
  done
}

seed_read() {
  head -8 "$root/examples/reads.fq" >reads.fq
  cp "$root/tests/data/reference.fa" .
  kernwell map -r reference.fa -q reads.fq --skip-save --rg-id a --device cpu -o reads.bam
  zcat <reads.bam >unpacked.bam
}

seed_scene() {
  printf 'mtllib input\nnewmtl a\nKd .5 .5 .5\nKe 1 1 1\nusemtl a\n' >lit.obj
  printf 'v 0 0 0\nv 1 0 0\nv 1 1 0\nv 0 1 0\nvt 0 0\nvn 0 0 1\nf 1/1/1 2/1/1 3/1/1 4/1/1\n' >>lit.obj
  cp "$root/tests/data/triangle.gltf" .
}

seed_binary() {
  strip -o library.so "$bin/mock/libmock_needy.so"
  ar rc archive.a library.so
  printf '\x50\xED\x55\xBA\1\0\x10\0\x48\0\0\0\0\0\0\0\1\0\1\1\x40\0\0\0\x08%063d' 0 | tr 0 '\0' >fat
  printf '__CLANG_OFFLOAD_BUNDLE__\1%07d\1%07d\1%07d\6%07dgfx906' 0 0 0 0 | tr 0 '\0' >bundle
  { printf 'CCOB\1\0\1\0\x3E\0\0\0hashhash' && zstd -c bundle; } >packed
}

seed_log() {
  printf 'clFinish failed: -5\n  File "a.py", line 1\nCUDA error 77: libcuda.so.1\n' >messages
  printf 'failure\tapi=opencl\tcall=clEnqueueNDRangeKernel\tstatus=-54\targument.local_work_size={3}\n' >opencl
  printf 'log\tapi=cuda\tmessage=Returning 700 (A) from cuB\trunning=_Z1kPi\n' >cuda
  printf '========= Invalid write\n=========     at k(int)+0x70 in a.cu:4\n' >sanitizer
  printf 'Invalid read at address 0x1\n\tKernel: k\n\tAt line 2 (column 3)\n\t  x\n' >oclgrind
}

seed_package() {
  mkdir a-1.dist-info
  printf 'Name: a\nVersion: 1\nRequires-Dist: b[c] (>=1.2,~=1.0); extra == "d"\n' |
    tee metadata >a-1.dist-info/METADATA
  printf 'a/b.so,sha256=c,12\n"a/c,d.so.1",,\n' >record
  echo '{"name": "a", "version": "1", "depends": ["b >=1"], "files": ["lib/c.so"]}' >conda
  strip -o a.so "$bin/mock/libmock_needy.so"
  python3 -m zipfile -c wheel a-1.dist-info a.so
  rm -r a-1.dist-info a.so
}

(cd "$work/seeds" && "seed_$kind")
"$bin/${kind}_file_fuzzer" -seed=1 -max_len=8192 -timeout=120 -rss_limit_mb=8192 -verbosity=0 \
  -artifact_prefix="$bin/$kind-" -print_final_stats=1 "${@:3}" "$work/seeds"
