# Sourced by ./run and ./run-tests: a virtual environment with this checkout installed in it.
root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
venv=${MAGICENUM_VENV:-$root/.venv}

find_python() {
    for python in "${PYTHON:-python3}" python3.{14,13,12,11} python; do
        if "$python" -c 'import sys; sys.exit(sys.version_info < (3, 11))' 2>/dev/null; then
            echo "$python"
            return
        fi
    done
    echo "magicenum needs Python 3.11 or later, and none was found; name one in PYTHON." >&2
    return 1
}

# prepare_environment [EXTRA]: installs again whenever something that goes into the kernels has changed.
prepare_environment() {
    local python sources
    if [ ! -x "$venv/bin/pip" ]; then
        python=$(find_python)
        "$python" -m venv "$venv" >&2
    fi
    sources=$(cd "$root" && find setup.py pyproject.toml cython src/magicenum/{algebra,compiler,model} \
        src/magicenum/_native/toolchain.py -type f ! -name '*.pyc' | sort | xargs cat | cksum)
    if [ "$(cat "$venv/built${1:+-$1}" 2>/dev/null)" != "$sources" ]; then
        echo "Building magicenum in $venv; this takes a minute or two." >&2
        "$venv/bin/pip" install --quiet --disable-pip-version-check --editable "$root${1:+[$1]}" >&2
        rm -f "$venv"/built*
        echo "$sources" | tee "$venv/built" >"$venv/built${1:+-$1}"
    fi
}
