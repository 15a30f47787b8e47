#!/usr/bin/env bash
# Builds a manylinux_2_28 wheel in dist, and tries it outside the checkout. `./dev wheel` runs this.
#
# The compiler is conda-forge's, which comes with the headers and libraries of glibc 2.28. All else is the
# system's, as for any build. The C++ runtime is linked in, since those of such old systems are too old.
set -euo pipefail
work=$(realpath --canonicalize-missing "$1")
readonly work platform=manylinux_2_28_x86_64

if [[ $(uname -m) != x86_64 ]] || ! command -v micromamba >/dev/null; then
  echo "This needs an x86-64 machine, and micromamba on PATH." >&2
  exit 1
fi
[[ -d $work/compiler ]] ||
  micromamba create --quiet --yes --prefix "$work/compiler" --channel conda-forge gxx_linux-64=12 sysroot_linux-64=2.28
python3 -m venv "$work/tools"
"$work/tools/bin/pip" install --quiet auditwheel patchelf

# Meson would otherwise put all of the system's headers before the old ones.
mkdir -p "$work/boost/include" "$work/boost/lib"
ln -sfn /usr/include/boost "$work/boost/include/boost"
ln -sf "$(c++ -print-file-name=libboost_context.a)" "$work/boost/lib"
# The compiler's own rules would have each binary look for libraries in its folder.
compiler=$work/compiler/bin/x86_64-conda-linux-gnu
"$compiler-g++" -dumpspecs >"$work/specs"
# Meson links the command with a plain -lstdc++, which must find the archive.
find "$work/compiler" -name libstdc++.so -delete

rm -rf "$work/built" "$work/repaired"
PATH=$work/tools/bin:$PATH BOOST_ROOT=$work/boost CC=$compiler-gcc CXX=$compiler-g++ \
  CXXFLAGS="-idirafter /usr/include" \
  LDFLAGS="-specs=$work/specs -Wl,--exclude-libs,libstdc++.a" \
  pip wheel --no-deps --wheel-dir "$work/built" --config-settings=build-dir="$work/build" .
PATH=$work/tools/bin:$PATH auditwheel repair --only-plat --plat $platform --wheel-dir "$work/repaired" "$work"/built/*.whl

trial=$(mktemp -d)
trap 'rm -rf "$trial"' EXIT
python3 -m venv "$trial/python"
"$trial/python/bin/pip" install --quiet "$work"/repaired/*.whl
# shellcheck disable=SC2016 # those are Markdown's quotes
sed -n '/^```python/,/^```$/{/^```$/q;/^```/!p}' README.md >"$trial/readme.py"
(cd "$trial" && env -u CUPOLA_LIBRARY -u PYTHONPATH python/bin/python readme.py | grep -x 126.0 && python/bin/cupola --version)
mkdir -p dist
cp -v "$work"/repaired/*.whl dist
