// A value that wraps, or comes of a division by zero, is harmless until it is used. So each is tested where it is used,
// and reported at the line that made it.
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/MDBuilder.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>

#include "translator/hooks.h"

namespace ascsim::translator {
namespace {

using llvm::dyn_cast;
using llvm::Instruction;
using llvm::Value;

// Of a parameter of ours, or a member of one of our structs.
bool names_an_extent(llvm::StringRef name) {
  return contains_any(name.lower(), {"offset", "index", "count", "len", "repeat", "size", "stride", "gap"});
}

using Member = std::pair<llvm::Type*, uint64_t>;
std::optional<Member> member_at(const Value* pointer) {
  const auto* const element = dyn_cast<llvm::GetElementPtrInst>(pointer);
  if (element == nullptr || !element->getSourceElementType()->isStructTy() || element->getNumIndices() != 2)
    return std::nullopt;
  return Member{element->getSourceElementType(), llvm::cast<llvm::ConstantInt>(element->getOperand(2))->getZExtValue()};
}

class WrapChecker {
 public:
  WrapChecker(llvm::Module& module, Hooks& hooks) : hooks_(hooks) {
    for (llvm::Function& function : module) {
      if (!hooks.is_users(function)) continue;
      for (Instruction& instruction : llvm::instructions(function)) find_uses(instruction);
    }
  }

  void check_all() {
    for (size_t i = 0; i < uses_.size(); ++i) {
      llvm::SmallPtrSet<Value*, 8> seen;
      check(*uses_[i]->get(), *llvm::cast<Instruction>(uses_[i]->getUser()), seen);
    }
  }

 private:
  void find_uses(Instruction& instruction) {
    if (auto* element = dyn_cast<llvm::GetElementPtrInst>(&instruction);
        element != nullptr && element->getAddressSpace() != 0) {
      for (llvm::Use& index : element->indices()) uses_.insert(&index);
    } else if (auto* store = dyn_cast<llvm::StoreInst>(&instruction)) {
      const std::optional<Member> member = member_at(store->getPointerOperand());
      if (!member) return;
      stores_[*member].push_back(store);
      const auto* const type = llvm::cast<llvm::StructType>(member->first);
      if (type->hasName() && type->getName().contains("AscendC::") &&
          names_an_extent(store->getPointerOperand()->getName()))
        uses_.insert(&store->getOperandUse(0));
    } else if (auto* call = dyn_cast<llvm::CallBase>(&instruction); call != nullptr &&
                                                                    call->getCalledFunction() != nullptr &&
                                                                    !hooks_.is_users(*call->getCalledFunction())) {
      for (const auto [parameter, argument] : llvm::zip(call->getCalledFunction()->args(), call->args())) {
        if (names_an_extent(parameter.getName())) uses_.insert(&argument);
      }
    }
  }

  // Follows the value back through sums, products and casts, and through parameters and members to where they are set.
  void check(Value& value, Instruction& use, llvm::SmallPtrSetImpl<Value*>& seen) {
    if (!value.getType()->isIntegerTy() || !seen.insert(&value).second) return;
    if (auto* parameter = dyn_cast<llvm::Argument>(&value)) {
      for (llvm::User* user : parameter->getParent()->users()) {
        auto* const call = dyn_cast<llvm::CallBase>(user);
        if (call != nullptr && call->getCalledFunction() == parameter->getParent() &&
            hooks_.is_users(*call->getFunction()))
          uses_.insert(&call->getArgOperandUse(parameter->getArgNo()));
      }
    }
    auto* const made = dyn_cast<Instruction>(&value);
    if (made == nullptr) return;
    if (const std::optional<Member> member =
            llvm::isa<llvm::LoadInst>(made) ? member_at(made->getOperand(0)) : std::nullopt) {
      for (llvm::StoreInst* store : stores_[*member]) uses_.insert(&store->getOperandUse(0));
    }
    constexpr unsigned kFollowed[] = {Instruction::Add,   Instruction::Sub,  Instruction::Mul, Instruction::Shl,
                                      Instruction::Trunc, Instruction::ZExt, Instruction::SExt};
    if (!llvm::is_contained(kFollowed, made->getOpcode())) return;
    if (can_wrap(*made)) {
      Instruction& place = where_it_overflows(*made, use);
      llvm::IRBuilder<> builder(&place);
      Value* const wraps =
          builder.CreateAnd(wraps_in(*made, builder), builder.CreateNot(was_never_set(*made, builder)));
      const char* const what = made->getOpcode() == Instruction::Trunc ? "value"
                               : made->getOpcode() == Instruction::Add ? "sum"
                                                                       : "product";
      hooks_.call(place, "ascsim_check_wrap",
                  {wraps, hooks_.text(what), hooks_.number(made->getType()->getIntegerBitWidth()),
                   hooks_.file_of(*made), hooks_.line_of(*made)});
    }
    for (Value* operand : made->operand_values()) check(*operand, use, seen);
  }

  // Whether it comes of a variable that was never set. Libraries prepare the offset of a next tile that may not exist,
  // and an access at such an offset is out of bounds anyway.
  static Value* was_never_set(Value& value, llvm::IRBuilder<>& builder, int depth = 2) {
    constexpr uint32_t kNeverSet = 0xAAAAAAAA;  // clang's pattern.
    if (!value.getType()->isIntegerTy(32)) return builder.getFalse();
    Value* flag = builder.CreateICmpEQ(&value, builder.getInt32(kNeverSet));
    if (auto* made = dyn_cast<llvm::BinaryOperator>(&value); made != nullptr && depth > 0) {
      for (Value* operand : made->operand_values())
        flag = builder.CreateOr(was_never_set(*operand, builder, depth - 1), flag);
    }
    return flag;
  }

  static bool can_wrap(const Instruction& made) {
    const unsigned bits = made.getType()->getIntegerBitWidth();
    constexpr unsigned kWrapping[] = {Instruction::Add, Instruction::Mul, Instruction::Shl, Instruction::Trunc};
    return bits > 1 && bits <= 32 && llvm::is_contained(kWrapping, made.getOpcode());
  }

  // A place just before `use` for the exact test, which is long. The processor's flag keeps most sums and products from
  // it.
  static Instruction& where_it_overflows(Instruction& made, Instruction& use) {
    const bool is_sum = made.getOpcode() == Instruction::Add;
    if (!is_sum && made.getOpcode() != Instruction::Mul) return use;
    namespace ids = llvm::Intrinsic;
    const ids::ID id = made.hasNoSignedWrap() ? (is_sum ? ids::sadd_with_overflow : ids::smul_with_overflow)
                                              : (is_sum ? ids::uadd_with_overflow : ids::umul_with_overflow);
    // With no line, the timing model does not count these as the kernel's.
    llvm::IRBuilder<> builder(&use);
    builder.SetCurrentDebugLocation({});
    Value* const overflows =
        builder.CreateExtractValue(builder.CreateBinaryIntrinsic(id, made.getOperand(0), made.getOperand(1)), 1);
    Instruction* const place = llvm::SplitBlockAndInsertIfThen(
        overflows, &use, false, llvm::MDBuilder(use.getContext()).createUnlikelyBranchWeights());
    llvm::cast<Instruction>(overflows->user_back())->setDebugLoc({});
    return *place;
  }

  // Unsigned code computes with small negative numbers on purpose, so those count as such.
  static Value* wraps_in(Instruction& made, llvm::IRBuilder<>& builder) {
    const unsigned bits = made.getType()->getIntegerBitWidth(), opcode = made.getOpcode();
    const bool is_arithmetic = opcode != Instruction::Trunc;
    const bool is_signed = is_arithmetic && made.hasNoSignedWrap();
    const auto widened = [&](Value* narrow) {
      Value* const as_signed = builder.CreateSExtOrTrunc(narrow, builder.getInt64Ty());
      if (is_signed) return as_signed;
      constexpr int64_t kSmall = int64_t{1} << 28;
      return builder.CreateSelect(builder.CreateICmpSGE(as_signed, builder.getInt64(-kSmall)), as_signed,
                                  builder.CreateZExtOrTrunc(narrow, builder.getInt64Ty()));
    };
    Value* exact = widened(made.getOperand(0));
    if (is_arithmetic)
      exact = builder.CreateBinOp(static_cast<Instruction::BinaryOps>(opcode), exact, widened(made.getOperand(1)));
    Value* const too_large =
        builder.CreateICmpSGE(exact, builder.getInt64(int64_t{1} << (is_signed ? bits - 1 : bits)));
    // The high half of an address in a local memory is ours, and the chip's is zero.
    constexpr int64_t kLowestAddress = int64_t{1} << 40;
    return is_arithmetic ? too_large
                         : builder.CreateAnd(too_large, builder.CreateICmpSLT(exact, builder.getInt64(kLowestAddress)));
  }

  Hooks& hooks_;
  llvm::SetVector<llvm::Use*> uses_;
  std::map<Member, std::vector<llvm::StoreInst*>> stores_;
};

// The chip does not stop at a division by zero, and the vendor's own libraries divide before they know that they need
// to.
class DivisionChecker {
 public:
  DivisionChecker(llvm::BinaryOperator& division, Hooks& hooks) {
    llvm::IRBuilder<> builder(&division);
    Value* const divisor = division.getOperand(1);
    Value* const by_zero = builder.CreateIsNull(divisor);
    division.setOperand(1, builder.CreateSelect(by_zero, llvm::ConstantInt::get(divisor->getType(), 1), divisor));
    flags_[&division] = by_zero;

    llvm::SetVector<Instruction*> tainted, uses;
    tainted.insert(&division);
    for (size_t i = 0; i < tainted.size(); ++i) {
      for (llvm::User* user : tainted[i]->users()) {
        const bool passes_on = llvm::isa<llvm::PHINode, llvm::SelectInst, llvm::CastInst, llvm::BinaryOperator>(user);
        (passes_on ? tainted : uses).insert(llvm::cast<Instruction>(user));
      }
    }
    tainted_.insert(tainted.begin(), tainted.end());
    for (Instruction* use : uses) {
      auto* const store = dyn_cast<llvm::StoreInst>(use);
      const bool is_kept = store != nullptr && store->getPointerAddressSpace() == 0 && !store->isVolatile();
      Value* const flag = flag_of_operands(*use);
      // What is kept is no plausible number, so that a later use shows.
      if (is_kept && store->getValueOperand()->getType()->isIntegerTy()) {
        Value* const kept = store->getValueOperand();
        store->setOperand(
            0, llvm::IRBuilder<>(store).CreateSelect(flag, llvm::Constant::getAllOnesValue(kept->getType()), kept));
      }
      hooks.call(*use, "ascsim_check_division",
                 {flag, hooks.number(!is_kept), hooks.file_of(division), hooks.line_of(division)});
    }
  }

 private:
  Value* flag_of_operands(Instruction& user) {
    llvm::IRBuilder<> builder(&user);
    Value* flag = builder.getFalse();
    for (Value* operand : user.operand_values()) flag = builder.CreateOr(flag_of(*operand), flag);
    return flag;
  }

  // Whether the value comes of the division, and that was by zero.
  Value* flag_of(Value& value) {
    if (!tainted_.contains(&value)) return llvm::ConstantInt::getFalse(value.getContext());
    if (Value* const known = flags_[&value]) return known;
    auto& made = llvm::cast<Instruction>(value);
    llvm::IRBuilder<> builder(&made);
    if (auto* merged = dyn_cast<llvm::PHINode>(&made)) {
      llvm::PHINode* const flag = builder.CreatePHI(builder.getInt1Ty(), merged->getNumIncomingValues());
      flags_[&value] = flag;
      for (const auto [incoming, from] : llvm::zip(merged->incoming_values(), merged->blocks()))
        flag->addIncoming(flag_of(*incoming), from);
      return flag;
    }
    auto* const choice = dyn_cast<llvm::SelectInst>(&made);
    Value* const flag = choice != nullptr
                            ? builder.CreateSelect(choice->getCondition(), flag_of(*choice->getTrueValue()),
                                                   flag_of(*choice->getFalseValue()))
                            : flag_of_operands(made);
    return flags_[&value] = flag;
  }

  std::set<Value*> tainted_;
  std::map<Value*, Value*> flags_;
};

}  // namespace

void check_arithmetic(Pass& pass, Hooks& hooks) {
  std::vector<llvm::BinaryOperator*> divisions;
  for (llvm::Function& function : *pass.module) {
    if (!hooks.is_users(function)) continue;
    for (Instruction& instruction : llvm::instructions(function)) {
      const auto* const constant =
          instruction.isIntDivRem() ? dyn_cast<llvm::Constant>(instruction.getOperand(1)) : nullptr;
      if (instruction.isIntDivRem() && instruction.getType()->isIntegerTy() &&
          (constant == nullptr || constant->isNullValue()))
        divisions.push_back(llvm::cast<llvm::BinaryOperator>(&instruction));
    }
  }
  WrapChecker wraps(*pass.module, hooks);
  for (llvm::BinaryOperator* division : divisions) [[maybe_unused]] const DivisionChecker checker(*division, hooks);
  wraps.check_all();
}

}  // namespace ascsim::translator
