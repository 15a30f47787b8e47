// Each writes the body of a kernel by one Method.
#pragma once

#include "array/source/writer.h"

namespace cupola::array {

void write_map(Writer& writer);
void write_bins(Writer& writer);
void write_tiles(Writer& writer);
void write_rows(Writer& writer);
void write_columns(Writer& writer);
void write_scan_lines(Writer& writer);
void write_scan_tiles(Writer& writer);
void write_matmul(Writer& writer);

void write_host_map(Writer& writer);
void write_host_rows(Writer& writer);
void write_host_columns(Writer& writer);
void write_host_scan(Writer& writer);

}  // namespace cupola::array
