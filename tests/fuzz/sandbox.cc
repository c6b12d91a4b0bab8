#include "fuzz/sandbox.h"

#include <cstdlib>
#include <fstream>
#include <sstream>
#include <stdexcept>

#include "support/buffer.h"
#include "support/error.h"

namespace qlathe::fuzz {
namespace {

namespace fs = std::filesystem;

struct SandboxFolder {
  SandboxFolder() {
    std::string name = fs::temp_directory_path() / "qlathe-fuzz-XXXXXX";
    if (mkdtemp(name.data()) == nullptr) throw std::runtime_error("cannot make a scratch folder");
    path = fs::canonical(name);
    fs::create_directory(path / "data");
    for (const char* data : {"examples/data", "../shared/programs/data"}) {
      if (!fs::exists(data)) continue;
      for (const fs::path& file : fs::directory_iterator(data)) {
        write_file(path / "data" / file.filename(), contents(file));
      }
    }
    write_file(path / "a.csv", "x,y\n2,1\n1,3\n");
    write_file(path / "a.mtx",
               "%%MatrixMarket matrix coordinate real symmetric\n3 3 2\n1 1 2\n3 2 1\n");
    write_file(path / "a.edges", "0 1\n1 2\n0 2\n2 3\n");
    write_file(path / "a.qla", "param k = 2\ndef f(x) { return k * x }\n");
    write_file(path / "a.qasm",
               "input float t; qubit[2] q; U(t, 0, 1) q[0]; ctrl @ U(1, 2, 3) q[0], q[1];");
    write_file(path / "a.inc", "gate g(t) a { U(t, 0, 0) a; }");
  }
  ~SandboxFolder() {
    std::error_code ignored;
    fs::remove_all(path, ignored);
  }

  fs::path path;
};

void require_inside(const fs::path& path) {
  // The folder holds no links. The system takes a path up to its first NUL.
  const std::string plain = fs::path(path.c_str()).lexically_normal();
  if (plain.starts_with(sandbox().string() + '/')) return;
  throw InputError("this file is outside the sandbox", "name a file inside it");
}

}  // namespace

const fs::path& sandbox() {
  static const SandboxFolder folder;
  return folder.path;
}

std::string contents(const fs::path& path) {
  std::ostringstream bytes;
  bytes << std::ifstream(path, std::ios::binary).rdbuf();
  return bytes.str();
}

void write_file(const fs::path& path, const std::string& bytes) {
  fs::remove(path);  // Writing over a file would wait for the disk.
  std::ofstream(path, std::ios::binary) << bytes;
}

// The linker sends each call of read_file and read_bytes here: see CMakeLists.txt.
std::string real_read_file(const fs::path& path, std::size_t limit) asm("__real_" QLATHE_READ_FILE);
std::string safe_read_file(const fs::path& path, std::size_t limit) asm("__wrap_" QLATHE_READ_FILE);
Buffer<char> real_read_bytes(const fs::path& path) asm("__real_" QLATHE_READ_BYTES);
Buffer<char> safe_read_bytes(const fs::path& path) asm("__wrap_" QLATHE_READ_BYTES);

std::string safe_read_file(const fs::path& path, std::size_t limit) {
  require_inside(path);
  return real_read_file(path, limit);
}

Buffer<char> safe_read_bytes(const fs::path& path) {
  require_inside(path);
  return real_read_bytes(path);
}

}  // namespace qlathe::fuzz
