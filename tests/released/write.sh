#!/usr/bin/env bash
# How written/ was made from the model-written inputs/, with `ontolift` of commit 9eabb9d.
# Later versions must open those files, so never write them again with a later one.
set -euo pipefail
cd "$(dirname "$0")"
export ONTOLIFT_GRAPH=written/graph

ontolift load inputs/terms.csv
ontolift enrich inputs/notes.csv -o written/default.jsonl
ontolift enrich inputs/notes.csv -o written/thesis.jsonl --preset thesis
ontolift enrich inputs/notes.csv -o written/explained.jsonl --explain --depth all --strategy add
ontolift enrich inputs/notes.csv -o written/explained.parquet --explain --depth all --strategy add
ontolift enrich inputs/notes.csv -o written/default.pubtator
ontolift enrich inputs/screened.csv -o written/screened.jsonl --depth all
ontolift convert inputs/new.ris -o written/converted.jsonl

classifier() {
  ontolift train inputs/screened.csv -o "written/$1.model" "${@:2}"
  ontolift predict "written/$1.model" inputs/new.ris -o "written/$1.csv"
}
classifier default --label included --recall 0.9
classifier words --label included --preset words
classifier baseline --label included --preset baseline
classifier thesis --label included --preset thesis
classifier lsi --label topic --preset thesis --weighting lsi --factors 4 --kernel rbf --phrases
classifier classes --label topic
classifier labels --label topics

relations() {
  ontolift relations train inputs/sentences.csv -o "written/$1.model" "${@:2}"
  ontolift relations predict "written/$1.model" inputs/new.ris -o "written/$1.csv"
}
relations relations
relations relations-cnb --classifier cnb --representation bow,concepts
relations relations-svm --classifier svm --representation bow,entities,between

ontolift study inputs/screened.csv --label included --depths 0,all --folds 3 --repeats 1 \
  --jobs 1 --graph written/graph -o written/study
rm -r written/study/figures written/study/report.html  # Large, and never read back.
sed -i 's#^main = .*#main = "written/graph"#' written/study/design.toml
