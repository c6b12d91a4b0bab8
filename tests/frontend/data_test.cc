#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <cmath>
#include <random>

#include "frontend/data/read.h"
#include "frontend/qla_fixture.h"

// tests/peers/test_data.py compares the readers with NumPy and SciPy, on files that they write.
namespace qlathe::frontend::data {
namespace {

using namespace std::string_literals;
using testing::AllOf;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsNan;

std::vector<double> numbers(const std::string& bytes, const ReadOptions& options = {}) {
  const Dataset dataset = parse_dataset(bytes, "x", options);
  return test::reals({.value = {dataset.values.begin(), dataset.values.end()}});
}

std::string refusal(const std::string& bytes, const ReadOptions& options = {}) {
  try {
    parse_dataset(bytes, "x", options);
  } catch (const InputError& error) {
    return error.render();
  }
  return "no error";
}

std::string npy(const std::string& type, const std::string& shape, const std::string& data) {
  const std::string header =
      "{'descr': " + type + ", 'fortran_order': False, 'shape': " + shape + ", }\n";
  return "\x93NUMPY\x01\x00"s + static_cast<char>(header.size()) + '\0' + header + data;
}

TEST(DelimitedText, SpreadsheetFormsMatchTheCleanFile) {
  for (const char* text : {
           "mass,wing span\n0.5,2\n0.001,-4.25\n",
           "mass;wing span\n0,5;2\n0,001;-4,25\n",
           "mass\twing span\n0.5\t2\n0.001\t-4.25",
           "mass\twing span\n0,5\t2\n0,001\t-4,25",
           "mass | wing span\n0.5 | 2\n0.001 | -4.25\n",
           "  mass  \"wing span\"\n   0.5   2\n 0.001  -4.25\n",
           "\"mass\",\"wing span\"\n\"0.5\",\"2\"\n\"0.001\",\"-4.25\"\n",
           "mass,wing span\n\"0,5\",2\n\"0,001\",\"-4,25\"\n",
           "\xEF\xBB\xBFmass,wing span\r\n0.5,2\r\n0.001,-4.25\r\n",
           "mass,wing span\r0.5,2\r0.001,-4.25\r",
           "Birds of 2024\n\nmass,wing span\n0.5,2\n0.001,-4.25\n",
           "Birds of 2024,\n,\nmass,wing span\n0.5,2\n0.001,-4.25\n",
           "Birds, by size, 2024\nmass;wing span\n0,5;2\n0,001;-4,25\n",
           "sep=;\nmass;wing span\n0,5;2\n0,001;-4,25\n",
           "\nmass,wing span\n\n0.5,2\n,\n  \n0.001,-4.25\n\n\n",
           "mass,wing span,\n0.5,2,\n0.001,-4.25,\n",
           "mass,wing span\n0.5,2,,\n0.001,-4.25\n",
           ",mass,wing span\n,0.5,2\n,0.001,-4.25\n",
           "Mass,wing_span\n0.5,2\n0.001,-4.25\n",
           " MASS , Wing  Span\n.5, +2.\n1E-3 ,-4.25\n",
           "# mass,wing span\n5e-01,2\n1e-03,\u22124.25\n",
       }) {
    EXPECT_THAT(numbers(text), ElementsAre(0.5, 2, 0.001, -4.25)) << text;
    EXPECT_THAT(numbers(text, {.columns = {"wing span", "mass"}}),
                ElementsAre(2, 0.5, -4.25, 0.001))
        << text;
  }
}

TEST(DelimitedText, AnExactNameWins) {
  EXPECT_THAT(numbers("t,T\n1,2\n", {.columns = {"T", "t"}}), ElementsAre(2, 1));
  EXPECT_THAT(refusal("ab,AB\n1,2\n", {.columns = {"Ab"}}), HasSubstr("2 columns named"));
}

TEST(DelimitedText, Thousands) {
  for (const char* text : {"\"1,234.5\",6\n", "1.234,5;6\n", "1 234,5;6\n",
                           "1\xC2\xA0"
                           "234,5;6\n"}) {
    EXPECT_THAT(numbers(text), ElementsAre(1234.5, 6)) << text;
  }
  EXPECT_THAT(refusal("a;b\n181;3.750\n"), HasSubstr("decimal = "));
  EXPECT_THAT(numbers("a;b\n181;3.750\n", {.decimal = ','}), ElementsAre(181, 3750));
}

TEST(DelimitedText, ADamagedFirstEntryIsNoHeader) {
  for (const char* first : {"#DIV/0!", "about 0.25", "<0.1", "$5", "\xEF\xBC\x91", "Title\n\"\""}) {
    EXPECT_THAT(refusal(first + "\n1.5\n2.5\n"s), HasSubstr("error: ")) << first;
  }
  for (const char* first : {"x1", "PM2.5", "Run 7", "Title\n\nmass (kg)"}) {
    EXPECT_THAT(numbers(first + "\n1.5\n2.5\n"s), ElementsAre(1.5, 2.5)) << first;
  }
}

TEST(DelimitedText, GapsAreNaN) {
  EXPECT_THAT(numbers("a,b\nNA,1\n2,\n#N/A,3\n"), ElementsAre(IsNan(), 1, 2, IsNan(), IsNan(), 3));
  EXPECT_THAT(numbers("NA,1\n2,3\n"), ElementsAre(IsNan(), 1, 2, 3));
  EXPECT_THAT(numbers("a\n1\n\"\"\n2\n"), ElementsAre(1, IsNan(), 2));
}

TEST(DelimitedText, TextColumnsMayBeLeftOut) {
  EXPECT_THAT(numbers("name,x\n\"Smith, \"\"J\"\"\nJr\",1\nLee,2\n", {.columns = {"x"}}),
              ElementsAre(1, 2));
  EXPECT_THAT(numbers("cat,1\ndog,2\nemu,3\n", {.columns = {-1}}), ElementsAre(1, 2, 3));
}

TEST(DelimitedText, AmbiguityNamesTheArgumentThatSettlesIt) {
  EXPECT_THAT(refusal("1,5\n2,05\n"), HasSubstr("decimal = \",\""));
  EXPECT_THAT(numbers("1,5\n2,05\n", {.decimal = ','}), ElementsAre(1.5, 2.05));
  EXPECT_THAT(numbers("1,5\n2,05\n", {.delimiter = ','}), ElementsAre(1, 5, 2, 5));
  EXPECT_THAT(refusal("a\tb\n1,234\t5\n"), HasSubstr("decimal = \".\""));
  EXPECT_THAT(numbers("a\tb\n1,234\t5\n", {.decimal = '.'}), ElementsAre(1234, 5));
  EXPECT_THAT(refusal("a;b\n1,5;2.5\n"), HasSubstr("decimal mark"));

  const std::string numbered = "0,1,2\n0.5,1.5,2.5\n3.0,4.0,5.0\n";
  EXPECT_THAT(refusal(numbered), HasSubstr("header = true"));
  EXPECT_EQ(numbers(numbered, {.header = true}).size(), 6);
  EXPECT_EQ(numbers(numbered, {.header = false}).size(), 9);
  EXPECT_EQ(numbers("0,1,2\n1,0,1\n2,1,0\n").size(), 9);

  const std::string counts = "2,2,cat\n0.5,1.5,0\n2.5,3.5,1\n";
  EXPECT_THAT(refusal(counts), HasSubstr("skip = 1"));
  EXPECT_THAT(refusal(counts, {.columns = {0, 1}}), HasSubstr("skip = 1"));
  EXPECT_THAT(numbers(counts, {.columns = {0}, .skip = 1}), ElementsAre(0.5, 2.5));
}

TEST(DelimitedText, ARowOfTotalsIsNotTakenForData) {
  const std::string text = "name,x\nann,1\nbob,2\n,\nTotal:,3\nMean,1.5\n";
  EXPECT_THAT(refusal(text, {.columns = {"x"}}),
              AllOf(HasSubstr("x:6:1"), HasSubstr("footer = 2")));
  EXPECT_THAT(numbers(text, {.columns = {"x"}, .footer = 2}), ElementsAre(1, 2));
  EXPECT_THAT(numbers(text, {.columns = {"x"}, .footer = 0}), ElementsAre(1, 2, 3, 1.5));
  EXPECT_THAT(numbers("kind,x\nsum,1\nmax,2\nsum,3\n", {.columns = {1}}), ElementsAre(1, 2, 3));
  EXPECT_THAT(refusal("a,b\n1,2\n3,4\nSource: none,\n"), HasSubstr("footer = 1"));
}

TEST(DelimitedText, Signs) {
  EXPECT_THAT(numbers("-inf,-1.5D-01,-.5\n"), ElementsAre(-HUGE_VAL, -0.15, -0.5));
  for (const char* cell : {"--1", "-", "-+1", "1-"}) {
    EXPECT_THAT(refusal("1,2\n3,"s + cell + "\n5,6\n"), HasSubstr("not a number")) << cell;
  }
}

TEST(EdgeList, RowsThatAreNoEdgesBecomeNoVertices) {
  const std::string edges = "source,target,weight\nann,bob,1\nbob,cy,2\n";
  EXPECT_EQ(parse_graph("Details,,Values\n" + edges, "x", {}).vertices, 3);
  EXPECT_EQ(parse_graph(edges + "dee,,\n", "x", {}).vertices, 4);
  EXPECT_THROW(parse_graph(edges + "Total,,3\n", "x", {}), InputError);
}

TEST(DelimitedText, FaultsHaveAPlace) {
  EXPECT_THAT(refusal("a,b\n1,2\n3\n4,5\n"), AllOf(HasSubstr("x:3:1"), HasSubstr("ragged")));
  EXPECT_THAT(refusal("a,b\n1,2\n3,4,5\n6,7\n"), AllOf(HasSubstr("x:3:5"), HasSubstr("ragged")));
  EXPECT_THAT(refusal("a,b\n1,2\n3,4O\n5,6\n"),
              AllOf(HasSubstr("x:3:3"), HasSubstr("'4O' in column 'b'")));
  EXPECT_THAT(refusal("1O,2\n3,4\n5,6\n"), HasSubstr("x:1:1"));
  EXPECT_THAT(refusal("a,b\n1,2\n3,4\nTotal,6\n"), HasSubstr("x:4:1"));
  EXPECT_THAT(refusal("a,b\n1,2\n\"3,4\n"), AllOf(HasSubstr("x:3:"), HasSubstr("never closed")));
  EXPECT_THAT(refusal("a,a\n1,2\n", {.columns = {"a"}}), HasSubstr("2 columns named"));
  EXPECT_THAT(refusal(""), HasSubstr("no rows"));
  EXPECT_THAT(refusal("a,b\n"), HasSubstr("no rows"));
  EXPECT_THAT(refusal("\xFF\xFE"
                      "1\0"s),
              HasSubstr("UTF-16"));
  EXPECT_THAT(refusal("PK\x03\x04"), HasSubstr("xlsx"));
  EXPECT_THAT(refusal("\x1f\x8b\x08"), HasSubstr("gzip"));
}

TEST(DelimitedText, TheFirstFaultOfALongFileIsTheOneReported) {
  std::string text;
  for (int line = 1; line <= 200000; ++line) text += line % 70001 == 0 ? "1.5,x\n" : "1.5,2\n";
  EXPECT_THAT(refusal(text), HasSubstr("x:70001:5"));
}

TEST(DelimitedText, Triangle) {
  EXPECT_THAT(refusal("1.5,\n2,3,\n4,5,6,\n"), HasSubstr("triangle = true"));
  EXPECT_THAT(numbers("1.5,\n2,3,\n", {.triangle = true}),
              ElementsAre(0, 1.5, 2, 1.5, 0, 3, 2, 3, 0));
}

TEST(MatrixMarket, FaultsHaveAPlace) {
  const std::string general = "%%MatrixMarket matrix coordinate real general\n% note\n";
  const std::string symmetric = "%%MatrixMarket matrix coordinate real symmetric\n";
  EXPECT_THAT(refusal(general + "2 2 1\n0 1 5\n"), AllOf(HasSubstr("x:4:1"), HasSubstr("from 1")));
  EXPECT_THAT(refusal(general + "2 2 1\n1 3 5\n"), HasSubstr("x:4:3"));
  EXPECT_THAT(refusal(general + "2 2 1\n1 1 5,5\n"), HasSubstr("x:4:5"));
  EXPECT_THAT(refusal(general + "2 2 1\n1 1 5 6\n"), HasSubstr("x:4:7"));
  EXPECT_THAT(refusal(general + "2 2 2\n1 1 5\n"), HasSubstr("after 1 of its 2"));
  EXPECT_THAT(refusal(general + "2 2 1\n1 1 5\n2 2 5\n"), HasSubstr("goes on"));
  EXPECT_THAT(refusal(general + "2 2 1\n1 1 5\n", {.skip = 1}), HasSubstr("delimited text"));
  EXPECT_THAT(refusal(symmetric + "2 3 0\n"), HasSubstr("square"));
  EXPECT_THAT(refusal(symmetric + "2 2 2\n2 1 5\n1 2 5\n"), HasSubstr("both sides"));
  EXPECT_THAT(refusal("%%MatrixMarket matrix coordinate real skew-symmetric\n2 2 1\n1 1 5\n"),
              HasSubstr("diagonal"));
  EXPECT_THAT(refusal("%%MatrixMarket matrix array real general\n99999 99999\n"),
              HasSubstr("limit"));
  EXPECT_THAT(refusal("A title\n" + general + "2 2 1\n1 1 5\n"), HasSubstr("%%MatrixMarket"));
  EXPECT_THAT(refusal("%%MatrixMarket tensor array real general\n"), HasSubstr("x:1:16"));
}

TEST(MatrixMarket, AHugeMatrixStaysSparse) {
  const test::Scratch scratch;
  const std::string load = "let A = read('" +
                           scratch
                               .write("a.mtx",
                                      "%%MatrixMarket matrix coordinate real general\n"
                                      "100000 100000 3\n100000 1 4\n1 2 1\n1 2 2\n")
                               .string() +
                           "')\n";
  EXPECT_THAT(test::reals(test::result(load + R"(
    let B = 2 * A - adjoint(A) / 2
    output y = [len(A), A[0, 1], norm(A), B[-1, 0], B[0, -1], (A @ A)[-1, 1], min(abs(A)),
                sum(A @ range(1e5)), sum(range(1e5) @ A)])")),
              ElementsAre(1e5, 3, 5, 8, -2, 12, 0, 3, 4 * 99999));
  EXPECT_THAT(test::failure(load + "output y = A + 1"), HasSubstr("sparse matrix as a dense one"));
}

TEST(Npy, Faults) {
  EXPECT_THAT(numbers(npy("'>i2'", "(2,)", "\x01\x00\xFF\xFE"s)), ElementsAre(256, -2));
  EXPECT_THAT(refusal(npy("'<i2'", "(2,)", "abc")), HasSubstr("3 bytes of data"));
  EXPECT_THAT(refusal(npy("'<i2'", "(2,)", "abcde")), HasSubstr("5 bytes of data"));
  EXPECT_THAT(refusal(npy("'|O'", "(2,)", "")), HasSubstr("plain array of numbers"));
  EXPECT_THAT(refusal(npy("[('a', '<f8')]", "(2,)", "")), HasSubstr("plain array of numbers"));
  EXPECT_THAT(refusal(npy("'<f8'", "(4294967296, 4294967296)", "")), HasSubstr("limit"));
  EXPECT_THAT(refusal(npy("'<f8'", "(0, 3)", "")), HasSubstr("empty"));
  EXPECT_THAT(refusal(npy("'<f8'", "(2,)", "").substr(0, 20)), HasSubstr("cut short"));
}

TEST(Datasets, DamagedFilesGiveAConsistentResultOrAnInputError) {
  std::mt19937 random(1);
  for (const std::string& file :
       {"Title\n\"a\";b;c\n1,5;NA;3\n\n4;5e1;\"6\"\n"s, "# a b\n1.5 2\n3 (4+1j)\n"s,
        "%%MatrixMarket matrix array complex hermitian\n2 2\n1 0\n2 3\n4 0\n"s,
        npy("'<i2'", "(2, 1)", "abcd")}) {
    ASSERT_EQ(refusal(file), "no error");
    for (int trial = 0; trial < 1000; ++trial) {
      std::string damaged = file;
      for (int edit = 0; edit <= trial % 3; ++edit) {
        const std::string piece = file.substr(random() % file.size(), random() % 3);
        const std::size_t at = random() % damaged.size();
        damaged.replace(at, random() % 3, piece);
      }
      if (refusal(damaged) != "no error") continue;
      const Dataset dataset = parse_dataset(damaged, "x", {});
      EXPECT_EQ(dataset.values.size(), dense_size(dataset.shape, "x")) << damaged;
    }
  }
}

}  // namespace
}  // namespace qlathe::frontend::data
