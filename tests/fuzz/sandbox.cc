#include "fuzz/sandbox.h"

#include <cstdlib>
#include <fstream>
#include <sstream>
#include <stdexcept>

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
  std::ofstream(path, std::ios::binary) << bytes;
}

// The linker sends each call of read_file to confined_read: see CMakeLists.txt.
std::string unconfined_read(const fs::path& path) asm("__real_" QLATHE_READ_FILE);
std::string confined_read(const fs::path& path) asm("__wrap_" QLATHE_READ_FILE);

std::string confined_read(const fs::path& path) {
  // The folder holds no links. The system takes a path up to its first NUL.
  const std::string plain = fs::path(path.c_str()).lexically_normal();
  if (!plain.starts_with(sandbox().string() + '/')) {
    throw InputError("this file is outside the sandbox", "name a file inside it");
  }
  return unconfined_read(path);
}

}  // namespace qlathe::fuzz
