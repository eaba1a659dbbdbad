#include "compiler/rewriter/rewriter.h"

#include <gmock/gmock.h>

#include <algorithm>
#include <random>

#include "base/files.h"

namespace ascsim::compiler::rewriter {
namespace {

using ::testing::HasSubstr;
using ::testing::Not;

std::string rewritten(const std::string& source) { return rewrite(source, {}).text; }

std::string kernel(const std::string& body) { return "__global__ __aicore__ void k(__gm__ int* p) { " + body + " }"; }

TEST(Rewriter, InfersTheCoresFromWhatTheKernelReaches) {
  const std::string classes =
      "struct Cube { __aicore__ void Process(); };"
      "__aicore__ void Cube::Process() { Mmad(c, a, b, params); }"
      "struct Vector { __aicore__ void Process() {} TQue<TPosition::VECIN, 1> queue; };";
  EXPECT_THAT(rewritten(classes + kernel("")), HasSubstr("CoreMix{0, 1, false}"));
  EXPECT_THAT(rewritten(classes + kernel("Vector().Process();")), HasSubstr("CoreMix{0, 1, false}"));
  EXPECT_THAT(rewritten(classes + kernel("Vector().Process(); SyncAll();")), HasSubstr("CoreMix{0, 1, true}"));
  EXPECT_THAT(rewritten(classes + kernel("Cube().Process();")), HasSubstr("CoreMix{1, 0, false}"));
  EXPECT_THAT(rewritten(classes + kernel("Cube c; Vector v;")), HasSubstr("CoreMix{1, 2, true}"));
  EXPECT_THAT(rewritten("[aicore] inline void f() { Mmad(); }" + kernel("f();")), HasSubstr("CoreMix{1, 0, false}"));
  EXPECT_THAT(rewritten("struct Cube { __aicore__ void Run() { Mmad(); } }; template <class Op>" + kernel("Op op;")),
              HasSubstr("CoreMix{1, 0, false}"));
  EXPECT_THAT(rewritten(kernel("Matmul<A, B, C> mm;")), HasSubstr("CoreMix{1, 2, true}"));
  EXPECT_THAT(rewritten("#define ASCENDC_CUBE_ONLY \n" + kernel("Matmul<A, B, C> mm;")),
              HasSubstr("CoreMix{1, 0, false}"));
  EXPECT_THAT(rewritten("__global__ __cube__ void k(__gm__ int* p);" + kernel("")), HasSubstr("CoreMix{1, 0, false}"));
}

TEST(Rewriter, SeesStoresThroughPointers) {
  const auto stores = [](const std::string& body) { return rewrite(kernel(body), {}).usage["k"].raw_global_stores; };
  for (const char* body :
       {"*p = 1;", "p[i] += 1;", "*(p + 1) = 1;", "if (a) *p = 1;", "((__gm__ S*)p)->x = 1;", "++*p;",
        "*reinterpret_cast<__gm__ T*>(p) = 1;", "*(__gm__ T*)p = 1;", "auto q = p; q[0].x = 1;", "*p++ = 1;",
        "*t.GetPhyAddr() = 1;", "s->x++;", "__builtin_memcpy(p, &v, 4);", "memset(&p[1], 0, 4);",
        "auto q = (__gm__ T*)p; *q = 1;", "__gm__ Box<T>* q = f(); q->x = 1;", "__gm__ T* m; s.m[0] = 1;",
        "auto q = f(); n = n * q; q[0] = 1;"}) {
    EXPECT_TRUE(stores(body)) << body;
  }
  for (const char* body :
       {"int x = *p;", "__gm__ int* q = p;", "int a[2]; a[0] = p[1];", "this->x = 1;", "s.x = a * b;",
        "t.SetGlobalBuffer((__gm__ int*)p);", "__ubuf__ int* u = f(); u[0] = 1; *u = 2;",
        "for (int i = 0; i < n; ++i) t.SetValue(i, p[i]);", "Box<int>* b = f();",
        "S v; __builtin_memcpy((void*)&v, (const void*)(p), sizeof(v));", "int a[2]; memset(a, 0, 8);",
        "uint32_t* to = (uint32_t*)&v; for (;; ++to) *to = p[0];",
        "auto to = reinterpret_cast<uint32_t*>(&v); to[i] = p[i];", "ns::S* s = &v; s->x = 1; ++s->x;",
        "params.lengths[0] = 1;"}) {
    EXPECT_FALSE(stores(body)) << body;
  }
}

TEST(Rewriter, LeavesLookAlikesAlone) {
  for (const std::string source : {"friend S& operator<<<T>(S&, A<B<C<T>>>(x));", "auto s = \"k<<<1>>>(x) __gm__\";",
                                   "int n = 1'000 << 2; char c = '\"'; auto r = R\"x()\" __gm__)x\";"}) {
    EXPECT_EQ(rewritten(source).substr(0, source.size()), source);
  }
  EXPECT_THAT(rewritten(kernel("__ubuf__ int* pointers[2];")), Not(HasSubstr("static_array")));
}

TEST(Rewriter, KeepsEveryLineOfAnyText) {
  const std::vector<std::string> words = split(
      "__global__ __aicore__ __mix__ __ubuf__ __BLOCK_LOCAL__ __kfc_workspace__ __ascsim_task_type extern template "
      "struct namespace operator static_cast float double half new void k x GetValue <<< >>> < > :: . -> * + = , ; : "
      "... ~ 1 \n",
      ' ');
  std::mt19937 random(1);
  for (int round = 0; round < 3000; ++round) {
    std::string source = round % 2 == 0 ? "" : "__global__ void k(half x) {", closers = round % 2 == 0 ? "" : "}";
    for (int i = 0; i < 60; ++i) {
      if (const unsigned choice = random() % 16; choice < 3) {
        source += "([{"[choice];
        closers += ")]}"[choice];
      } else if (choice < 6 && closers.size() > 1) {
        source += closers.back();
        closers.pop_back();
      } else {
        source += words[random() % words.size()] + " ";
      }
    }
    if (round % 5 != 0) source.append(closers.rbegin(), closers.rend());
    const std::string text = rewrite(source + " LAST", {.launch_functions = true}).text;
    const auto last = text.begin() + static_cast<std::ptrdiff_t>(text.rfind("LAST", text.find("<ascsim>")) + 1);
    ASSERT_EQ(std::count(text.begin(), last, '\n'), std::count(source.begin(), source.end(), '\n')) << source;
  }
}

TEST(Rewriter, KeepsTheLinesOfAStringThatItQuotesOrErases) {
  const std::string call = "size(R\"(a\n\"\\)\")";
  for (const std::string& source :
       {kernel("x = (float)" + call + ";"), "int ascsim_device_only; void f() { k<<<1>>>(" + call + "); }"}) {
    const std::string text = rewritten(source);
    EXPECT_EQ(std::ranges::count(text.substr(0, text.find("\n# 1")), '\n'), 1) << text;
  }
  EXPECT_THAT(rewritten(kernel("x = (float)" + call + ";")), HasSubstr(R"x(decltype((size("a\n\"\\"))))x"));
}

TEST(Rewriter, TakesDeepNesting) {
  for (const auto& [open, close] : {std::pair{"namespace n {", "}"}, {"struct s {", "};"}, {"f(", ")"}, {"a<", ">"}}) {
    std::string source;
    for (int i = 0; i < 20000; ++i) source += open;
    for (int i = 0; i < 20000; ++i) source += close;
    EXPECT_EQ(rewritten(source).substr(0, source.size()), source);
  }
}

}  // namespace
}  // namespace ascsim::compiler::rewriter
