// What the tool prints on standard output after contouring.
#pragma once

#include <string>
#include <vector>

#include "io/model/mesh.hpp"

namespace ferry::contour::detail {

struct run_record {
  std::string source;
  std::string field;
  std::vector<double> isovalues;
  count_t cells = 0;
  std::string backend;
  std::string output;
  bool lines = false;
  double read_seconds = 0;
  double adapt_seconds = 0;
  double contour_seconds = 0;
  double write_seconds = 0;
};

struct step_record {
  count_t index;
  double time;
  run_record record;
  measures surface;
};

// For a time series, `record` and `surface` are the totals over `steps`.
std::string summary_text(const run_record& record, const measures& surface,
                         const std::vector<step_record>& steps = {});
std::string json_text(const run_record& record, const measures& surface,
                      const std::vector<step_record>& steps = {});

}  // namespace ferry::contour::detail
