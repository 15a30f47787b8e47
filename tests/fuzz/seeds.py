"""Where each fuzz target starts: a few well-formed inputs, and the words of its language."""

import struct

PROBE = "_Z12cupola_probeIN14cupola_probing5factsIPFv{}EJ{}EEEE"


def probe(types, *words):
    """Each word is (size, alignment, category, flags), as in src/params/device/probe.cuh."""
    numbers = (
        size | alignment << 40 | category << 56 | flags << 60 for size, alignment, category, flags in words
    )
    return PROBE.format(types, "".join(f"Ly{number}E" for number in numbers))


def cubin(count_in_table=False):
    names = b"\0kernel\0table\0"
    symbols = b"".join(
        struct.pack("<IBBHQQ", name, info, other, section, 0, 16)
        for name, info, other, section in [(0, 0, 0, 0), (1, 0x12, 0x10, 3), (8, 0x01, 0, 3)]
    )
    segment = struct.pack("<IIQQQQQQ", 1, 5, 120, 0, 0, len(names), len(names), 8)
    sections = [
        (0, 0, 0, 4 if count_in_table else 0, 0, 0),
        (3, 0, 120, len(names), 0, 0),
        (2, 0, 120 + len(names), len(symbols), 1, 24),
        (0x70000007, 1, 0, 1 << 20, 0, 0),
    ]
    table = b"".join(
        struct.pack("<IIQQQQIIQQ", 0, kind, flags, 0, offset, size, link, 0, 1, entry_size)
        for kind, flags, offset, size, link, entry_size in sections
    )
    table_offset = 120 + len(names) + len(symbols)
    counts = (56, 1, 64, 0 if count_in_table else len(sections), 1)
    header = struct.pack("<16sHHIQQQIH5H", b"\x7fELF\2\1\1", 2, 190, 1, 0, 64, table_offset, 0, 64, *counts)
    return header + segment + names + symbols + table


def fatbin(*images):
    body = b"".join(struct.pack("<HHIQ", 2, 0x101, 16, len(image)) + image for image in images)
    return struct.pack("<IHHQ", 0xBA55ED50, 1, 16, len(body)) + body


def fields(*values):
    return b"".join(
        struct.pack("<Q", value) if isinstance(value, int) else struct.pack("<Q", len(value)) + value
        for value in values
    )


PTX = b".version 8.0\n.target sm_75\n.entry k() { ret; }\n"
SYMBOL = (b"a", b"probe", 1, b"a<int>", b"refusal")

SEEDS = {
    "binaries": [
        cubin(),
        cubin(count_in_table=True),
        fatbin(PTX, b"1234"),
        PTX,
        b"\xef\xbb\xbf" + PTX + b"\0",
    ],
    "bundles": [
        fields(1, b"sm_90", b"image", 0, 0, 0, 0),
        fields(1, b"host", b"", 1, *SYMBOL, 1, *SYMBOL, 1, b"T", b"f16", 1, b"k<2>", b"N=2", *range(1, 8)),
    ],
    "cache_entries": [
        fields(b"", b"", 0, 0, 0, b"", 0),
        fields(b"image", b"log", 1, *SYMBOL, 1, *SYMBOL, 1, b"path", b"name", b"text", b"ptx", 1),
    ],
    "signatures": [
        "const u64*, f32, opaque<32, 8>, float4 const* __restrict__, void**",
        "scale<float>\n_ZN2ns5scaleIfEEvPT_S1_\n_ZN2ns5scaleIdEEvPT_S1_\n_Z1kPi\n_Z1kPKf\nplain",
        "f32*, f32*\n_Z1kPA4_fPFviE\n_ZN12_GLOBAL__N_11kEPVK6float4\n_ZN13_INTERNAL_a_b1kEP6__half",
        "k\n_Z1kIN1a1PINS1_IiiEES2_EEEvPT_S5_PS3_S6_S2_S2_S3_S3_S5_S5_S6_S6_S2_S3_",
        "f32, const i32*\nk\n" + probe("fPKi", (4, 4, 1, 0), (8, 8, 0, 1), (0, 0, 0, 0), (4, 4, 2, 2)),
        "f16, u8\n_Z1k6__halfc\n" + probe("6__halfc", (2, 2, 0, 0), (1, 1, 5, 0), (0, 0, 0, 0), (0, 0, 0, 0)),
    ],
    "sources": [
        '#include <a.h>\n  # include_next "b.h"\n#if __has_include(<c.h>)\n#inc\\\nlude NAME\n',
        "int x;\r\n".encode("utf-16"),
        "int x;\n".encode("utf-32"),
        "-DN=4\n-D\nF(x)=x\n-UNDEBUG\n-I\ninc\n-include=a.h\n-std=c++20\n-arch=compute_90\n-rdc=false\n-O3\n-G",
        "ns::scale<float, (1 > 2), 'a'>",
        "folder/header.h",
        'extern "C" { __global__ void __launch_bounds__(64, 2) k(float* p) {\n'
        "__shared__ alignas(8) int s[4]; } }",
        "namespace a { template <class T> __global__ void k(T) { extern __shared__ T d[]; } }\n"
        'template __global__ void a::k<int>(int);\n__cupola_instantiate("k<f>", k<f>)',
        "__constant__ int a = f<1, 2>(), *b[2] = {};\n__device__ struct S { int x; } s{1}, (*t)(int), u(-1);",
        '# 1 "k.cu"\n__noinline__ void f() {\n#pragma unroll\nasm volatile("" : "+f"(x)); asm(R"p(mov)p");\n'
        "k<<<1, 1'000>>>('\\'', \"\\\"\"); }",
        'void f() { asm("{ .reg .pred p; .reg .b32 r<2>; a: ld.shared::cta.v2.u32 {r0, _}, [%1 + 4 * %2];"\n'
        '"setp.lt.f32 p|_, r0, 0f3F800000; @!p bra a; mov.b64 %0, {r0, %%laneid}; }"\n'
        ': "=l"(x) : "r"(y), "n"(2) : "memory"); }',
    ],
    "type_names": [
        "bfloat16",
        "unsigned long long",
        "opaque<24, 8>",
        "const volatile f32* const* restrict",
        "double4_32a (*) [4]",
        "void (*)(int)",
        "cupola::e4m3 const&",
        struct.pack("<iiQ", 22, 0, 6),
        struct.pack("<iiQ", 1 << 30 | 3 << 24 | 24, 0, 1 << 59),
    ],
}

TYPE_WORDS = "const volatile restrict __restrict__ void opaque< (*) char f32 tf32 int3 __nv_fp8x2_e4m3 4_16a"
WORDS = {
    "binaries": ".version __global__",
    "bundles": "CUPOLABN opaque< f32",
    "cache_entries": "CUPOLAKC",
    "signatures": TYPE_WORDS + " _Z S_ S0_ T_ Dp Ly0E Li1E PK _INTERNAL_ cupola_probe 6cupola UlvE_",
    "sources": "__global__ __device__ __shared__ __constant__ __managed__ __launch_bounds__( "
    "__noinline__ asm( __attribute__(( decltype( template< namespace extern static struct operator typedef "
    "<<< :: [[ /* */ #include __has_include( -device-c -pre-include -include-path -Xptxas --fmad=false ../",
    "type_names": TYPE_WORDS,
}
