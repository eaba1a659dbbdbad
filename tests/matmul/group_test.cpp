// Groups of cube cores that serve messages.
#include "matmul/product.h"

namespace ascsim::testing {
namespace {

using namespace AscendC;

constexpr int kSide = 16, kTile = kSide * kSide, kVectorCount = 6, kRounds = 9;

struct alignas(64) Message {
  CubeGroupMsgHead head;
  uint8_t skip;
  half *a, *b;
  float* c;
};

template <typename T>
GlobalTensor<T> tile_at(T* first) {
  GlobalTensor<T> tensor;
  tensor.SetGlobalBuffer(first, kTile);
  return tensor;
}

template <class Product, class Body>
struct Multiply {
  static void Init(Multiply& self, Product& mm, uint8_t* /*tiling*/) {
    mm.SetSubBlockIdx(0);
    mm.Init(&self.tiling, GetTPipePtr());
  }
  static void Call(Product& mm, Body* message, CubeResGroupHandle<Body>& handle) {
    mm.SetTensorA(tile_at(message->a));
    mm.SetTensorB(tile_at(message->b));
    mm.IterateAll(tile_at(message->c));
    const uint8_t skip = message->skip;
    handle.FreeMessage(message, CubeMsgState::VALID);
    for (int i = 1; i <= skip; ++i) handle.FreeMessage(message + i, CubeMsgState::FAKE);
    handle.SetSkipMsg(skip);
  }

  TCubeTiling tiling = plain_tiling(kSide, kSide, kSide, kSide, kSide, kSide);
};

using Handle = CubeResGroupHandle<Message>;

// Three blocks, of which the last two cube cores serve three vector cores each.
class CubeGroup : public ::testing::Test {
 protected:
  Result run(const std::function<void(Handle&, int core)>& client, uint8_t queues = kVectorCount) {
    uint8_t* const workspace = chip_.input(std::vector<uint8_t>(1 << 16)).GetPhyAddr();
    return chip_.run(
        [&] {
          TPipe pipe;
          KfcWorkspace space(workspace);
          using Product = Matmul<InGlobal<half>, InGlobal<half>, InGlobal<float>>;
          Handle handle = CreateCubeResGroup<1, Product, Multiply, Message>(space, 2, 4, queues, nullptr);
          handle.AssignQueue(GetBlockIdx());
          if ASCEND_IS_AIV {
            client(handle, static_cast<int>(GetBlockIdx()));
          }
          handle.SetQuit(handle.AllocMessage());
        },
        3, kMixedCores);
  }

  uint16_t post(Handle& handle, int tile, uint8_t skip = 0) const {
    const auto first = [&](const auto& tensor, int index) { return tensor[index * kTile].address().ptr; };
    Message message = {{CubeMsgState::VALID, 0},
                       skip,
                       reinterpret_cast<half*>(first(a_gm_, tile)),
                       reinterpret_cast<half*>(first(b_gm_, 0)),
                       reinterpret_cast<float*>(first(c_gm_, tile))};
    return handle.PostMessage(handle.AllocMessage(), message);
  }
  void expect_tile(int tile) const {
    EXPECT_EQ(c_gm_.GetValue(tile * kTile + 17), expected_.values[tile * kTile + 17]) << tile;
  }

  Chip chip_;
  std::mt19937 random_{1};
  const Matrix a_{kVectorCount * kRounds * kSide, kSide, random_}, b_{kSide, kSide, random_},
      expected_ = product(a_, b_);
  const GlobalTensor<half> a_gm_ = a_.on<half>(chip_), b_gm_ = b_.on<half>(chip_);
  const GlobalTensor<float> c_gm_ = chip_.output<float>(expected_.values.size());
};

TEST_F(CubeGroup, ServesMoreMessagesThanAQueueHolds) {
  EXPECT_CLEAN(run([&](Handle& handle, int core) {
    uint16_t last = 0;
    for (int round = 0; round < kRounds; ++round) last = post(handle, core * kRounds + round);
    if (core % 2 == 0) handle.Wait(last);
    while (!handle.Wait<false>(last)) {
    }
    expect_tile(core * kRounds + kRounds - 1);
  }));
  EXPECT_EQ(numbers(chip_, c_gm_), expected_.values);
}

TEST_F(CubeGroup, OneMessageStandsForTheFakeOnesBesideIt) {
  EXPECT_CLEAN(run([&](Handle& handle, int core) {
    for (int round = 0; round < kRounds; ++round) {
      const int tile = core / 3 * kRounds + round;
      handle.Wait(core % 3 == 0 ? post(handle, tile, 2) : handle.PostFakeMsg(handle.AllocMessage()));
      expect_tile(tile);
    }
  }));
}

TEST_F(CubeGroup, AnIdleQueueHoldsUpNoOther) {
  EXPECT_CLEAN(run([&](Handle& handle, int core) {
    if (core == 2) handle.Wait(post(handle, 0));
    SyncAll();
    expect_tile(0);
  }));
}

// Appends each sender to the list that stands in for the tiling.
template <class List, class Body>
struct Note {
  static void Init(Note& /*self*/, List& list, uint8_t* tiling) { list = reinterpret_cast<std::vector<int>*>(tiling); }
  static void Call(List& list, Body* message, CubeResGroupHandle<Body>& handle) {
    list->push_back(message->head.aivID);
    handle.FreeMessage(message);
  }
};

TEST(CubeGroupOrder, IsTheSameForAnyNumberOfThreads) {
  std::vector<std::vector<int>> orders;
  for (const uint32_t threads : {1, 2, 3}) {
    Chip chip("Ascend910B1", {.threads = threads});
    uint8_t* const workspace = chip.input(std::vector<uint8_t>(1 << 16)).GetPhyAddr();
    auto* const order = reinterpret_cast<uint8_t*>(&orders.emplace_back());
    EXPECT_CLEAN(chip.run(
        [&] {
          KfcWorkspace space(workspace);
          Handle handle = CreateCubeResGroup<0, std::vector<int>*, Note, Message>(space, 0, 2, kVectorCount, order);
          const auto core = static_cast<uint8_t>(GetBlockIdx());
          handle.AssignQueue(core);
          const Message message = {{CubeMsgState::VALID, core}, 0, nullptr, nullptr, nullptr};
          for (int i = 0; i < 40 + core; ++i) handle.PostMessage(handle.AllocMessage(), message);
          handle.SetQuit(handle.AllocMessage());
        },
        3, kMixedCores));
    EXPECT_EQ(orders.back().size(), 255U);
    EXPECT_EQ(orders.back(), orders.front());
  }
}

TEST_F(CubeGroup, NamesMistakes) {
  EXPECT_FINDING(core_race, run([&](Handle& handle, int core) { post(handle, core), c_gm_.GetValue(core * kTile); }));
  EXPECT_FINDING(deadlock, run([&](Handle& handle, int) { handle.Wait(handle.PostFakeMsg(handle.AllocMessage())); }));
  EXPECT_FINDING(parameter_range, run([](Handle&, int) {}, 5));
  EXPECT_FINDING(queue_misuse, run([](Handle& handle, int) { handle.FreeMessage(handle.AllocMessage()); }));
}

}  // namespace
}  // namespace ascsim::testing
