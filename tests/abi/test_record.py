"""The C headers against the recorded ABI, and that check against each kind of change."""

import re
import shutil
import tempfile
import unittest
from pathlib import Path

from . import record

STATS_END = "  uint64_t bytes_in_use;"
QUERY = "CUPOLA_API cupola_status cupola_stream_query(cupola_stream stream, int32_t* idle);"


def breaks_after(header, *replacements):
    with tempfile.TemporaryDirectory() as folder:
        include = Path(shutil.copytree(record.INCLUDE, Path(folder, "include")))
        path = include / "cupola" / header
        text = path.read_text()
        for old, new in replacements:
            assert old in text, f"{header} no longer has {old}"
            text = text.replace(old, new, 1)
        path.write_text(text)
        return record.breaks(include)


def appended_to(struct, field):
    return f"}} {struct};", f"{field} }} {struct};"


class Record(unittest.TestCase):
    def test_the_headers_only_add_to_it(self):
        self.assertEqual(record.breaks(record.INCLUDE), "")

    def test_it_holds_no_path(self):
        self.assertEqual(set(re.findall(r"path='(.*?)'", record.RECORD.read_text())), {"stub.c"})
        self.assertNotRegex(record.RECORD.read_text(), r"='[^']*/")

    def test_a_description_has_each_function_and_constant_of_the_headers(self):
        headers = "".join(path.read_text() for path in record.INCLUDE.glob("cupola/*.h"))
        functions = re.findall(r"^CUPOLA_API [\w *]+?\b(cupola_\w+)\(", headers, re.MULTILINE)
        constants = [f"constant_{name}" for name in re.findall(r"(CUPOLA_\w+) = ", headers)]
        symbols = set(re.findall(r"<elf-symbol name='(\w+)'", record.describe(record.INCLUDE)))
        self.assertGreater(min(len(functions), len(constants)), 100)
        self.assertEqual({*functions, *constants} - symbols, set())


class Additions(unittest.TestCase):
    def assert_allowed(self, header, *replacements):
        self.assertEqual(breaks_after(header, *replacements), "")

    def test_a_function_may_be_added(self):
        self.assert_allowed("stream.h", (QUERY, QUERY + "CUPOLA_API cupola_status cupola_new(size_t count);"))

    def test_a_constant_may_be_added(self):
        self.assert_allowed("status.h", ("CUPOLA_OK = 0,", "CUPOLA_OK = 0, CUPOLA_ERROR_NEW = 999,"))

    def test_a_field_may_be_appended_to_a_struct_that_has_its_size(self):
        self.assert_allowed("context.h", appended_to("cupola_context_stats", "uint32_t more; char text[9];"))

    def test_an_argument_may_gain_a_kind_of_value_that_fits(self):
        self.assert_allowed("arg.h", ("int8_t i8;", "int8_t i8; cupola_stream stream;"))

    def test_a_parameter_may_be_renamed_and_the_version_raised(self):
        self.assert_allowed("stream.h", ("int32_t* idle", "int32_t* done"))
        self.assert_allowed("version.h", ("CUPOLA_VERSION_MINOR ", "CUPOLA_VERSION_MINOR 1 + "))


class Breaks(unittest.TestCase):
    def assert_reported(self, name, header, *replacements):
        self.assertIn(name, breaks_after(header, *replacements))

    def test_a_removed_function_is_reported(self):
        self.assert_reported("cupola_stream_query", "stream.h", (QUERY, ""))
        self.assert_reported("cupola_arg_null", "arg.h", ("cupola_arg_null(", "cupola_arg_nothing("))

    def test_a_changed_parameter_or_result_is_reported(self):
        for old, new in [
            ("int32_t* idle", "int64_t* idle"),
            ("int32_t* idle", "uint32_t* idle"),
            ("int32_t* idle", "int32_t* idle, int32_t more"),
            ("cupola_stream stream", "cupola_context context"),
            ("cupola_stream stream, int32_t* idle", "int32_t* idle, cupola_stream stream"),
            ("cupola_status", "void"),
        ]:
            with self.subTest(new):
                self.assert_reported("cupola_stream_query", "stream.h", (QUERY, QUERY.replace(old, new)))

    def test_a_changed_callback_is_reported(self):
        change = ("cupola_stream_callback)(void* user", "cupola_stream_callback)(int32_t status, void* user")
        self.assert_reported("cupola_stream_callback", "stream.h", change)

    def test_a_changed_field_is_reported_even_beside_an_appended_one(self):
        appended = appended_to("cupola_context_stats", "uint64_t more;")
        for kind, *changes in [
            ("moved", ("uint64_t launches;", ""), (STATS_END, STATS_END + "uint64_t launches;")),
            ("inserted", (STATS_END, "uint64_t early;" + STATS_END)),
            ("removed", (STATS_END, "")),
            ("renamed", ("uint64_t launches;", "uint64_t starts;")),
            ("of another type", ("uint64_t launches;", "double launches;")),
            ("longer", (STATS_END, "uint64_t bytes_in_use[2];")),
        ]:
            for extra in [], [appended]:
                with self.subTest(kind, appended=bool(extra)):
                    self.assert_reported("cupola_context_stats", "context.h", *changes, *extra)

    def test_a_changed_or_removed_constant_is_reported(self):
        self.assert_reported("CUPOLA_F32", "type.h", ("CUPOLA_F32 = 10", "CUPOLA_F32 = 12"))
        self.assert_reported("CUPOLA_TF32", "type.h", ("CUPOLA_TF32 = 11,", ""))
        self.assert_reported("CUPOLA_MAX_RANK", "array.h", ("CUPOLA_MAX_RANK 16", "CUPOLA_MAX_RANK 8"))
        self.assert_reported("CUPOLA_INDEX_OPEN", "array_view.h", ("INT64_MIN", "INT64_MAX"))

    def test_a_fixed_struct_that_grows_is_reported(self):
        longer = appended_to("cupola_chunks", "uint64_t more;"), ("chunks, 64", "chunks, 72")
        self.assert_reported("cupola_chunks", "chunks.h", *longer)
        wider = ("int8_t i8;", "int8_t i8; uint64_t more[6];"), ("cupola_arg, 64", "cupola_arg, 72")
        self.assert_reported("cupola_arg", "arg.h", *wider)
