// The meaning of elementwise operators and reductions.

#include "core/mnn/ops/arithmetic.h"

#include "core/mnn/ops/spelling.h"
#include "core/ops/nn/activation.h"
#include "core/ops/onnx/formulas.h"

namespace lowerdeck::mnn {
namespace {

ValueId spellBinaryFunction(const Spelling& s, ValueId x, ValueId y) {
  using enum schema::Binary;
  const schema::Binary function = s.op.get<schema::BinaryOpT>().opType;
  const bool isReal = isFloat(s.builder.type(x).realElement());
  if (onnxBinaries().contains(function)) return s.add(onnxBinaries().at(function), {x, y});
  switch (function) {
    case FLOORDIV:
      return spellFloorDiv(s.builder, x, y);
    case FLOORMOD:
    case MOD:
      // For integers the two are the other way round.
      return (function == FLOORMOD) == isReal ? spellFloorMod(s.builder, x, y)
                                              : s.add("Mod", {x, y}, {{"fmod", 1}});
    case ATAN2:
      return spellAtan2(s.builder, x, y);
    case SquaredDifference: {
      const ValueId difference = s.add("Sub", {x, y});
      return s.add("Mul", {difference, difference});
    }
    case NOTEQUAL:
      return s.add("Not", {s.add("Equal", {x, y})});
    case LOGICALOR:
      return s.add("Or", {addCast(s.builder, x, ElementType::Bool),
                          addCast(s.builder, y, ElementType::Bool)});
    default:
      Spelling::refuse("Its function, number {}, is not known.", static_cast<int>(function));
  }
}

ValueId spellBinary(const Spelling& s) {
  const ElementType element =
      isFloat(s.type(1).realElement()) ? ElementType::Float32 : s.type(0).realElement();
  const ValueId result = spellBinaryFunction(s, addCast(s.builder, s.input(0), element),
                                             addCast(s.builder, s.input(1), element));
  if (s.builder.type(result).element == ElementType::Bool) return s.asInt32(result);
  return s.op.get<schema::BinaryOpT>().activationType == 1 ? s.add("Relu", {result}) : result;
}

ValueId spellEltwise(const Spelling& s) {
  constexpr std::array kTypes{"Mul", "Add", "Max", "Sub"};
  const auto& eltwise = s.op.get<schema::EltwiseT>();
  const auto kind = static_cast<size_t>(eltwise.type);
  if (kind >= kTypes.size()) Spelling::refuse("Its function, number {}, is not known.", kind);
  const auto term = [&](size_t i) {
    const bool isWeighed = eltwise.type == schema::EltwiseType::SUM && i < eltwise.coeff.size() &&
                           eltwise.coeff[i] != 1;
    return isWeighed ? s.add("Mul", {s.input(i), s.number(eltwise.coeff[i])}) : s.input(i);
  };
  ValueId result = term(0);
  for (size_t i = 1; s.has(i); ++i) result = s.add(kTypes[kind], {result, term(i)});
  return result;
}

ValueId spellUnary(const Spelling& s) {
  using enum schema::Unary;
  const schema::Unary function = s.op.get<schema::UnaryOpT>().opType;
  const ValueId x = s.input();
  if (onnxUnaries().contains(function)) return s.add(onnxUnaries().at(function), {x});
  switch (function) {
    case SQUARE:
      return s.add("Mul", {x, x});
    case RSQRT:
      return s.add("Reciprocal", {s.add("Sqrt", {x})});
    case LOG1P:
      return s.add("Log", {s.add("Add", {x, s.number(1)})});
    case EXPM1:
      return s.add("Sub", {s.add("Exp", {x}), s.number(1)});
    case ROUND:  // Ties go away from zero.
      return s.add("Mul", {s.add("Sign", {x}),
                           s.add("Floor", {s.add("Add", {s.add("Abs", {x}), s.number(0.5)})})});
    case GELU:
      return s.add("Gelu", {x}, {{"approximate", std::string("tanh")}});
    case SILU:
      return s.add("Mul", {x, s.add("Sigmoid", {x})});
    default:
      Spelling::refuse("Its function, number {}, is not known.", static_cast<int>(function));
  }
}

ValueId spellRelu(const Spelling& s) {
  const float slope = s.op.get<schema::ReluT>().slope;
  return slope == 0 ? s.add("Relu", {s.input()})
                    : s.add("LeakyRelu", {s.input()}, {{"alpha", slope}});
}

ValueId spellClip(const Spelling& s) {
  const auto& clip = s.op.get<schema::Relu6T>();
  return s.add("Clip", {s.input(), s.number(clip.minValue), s.number(clip.maxValue)});
}

ValueId spellReduction(const Spelling& s) {
  using enum schema::Reduction;
  const auto& reduction = s.op.get<schema::ReductionParamT>();
  schema::Reduction function = reduction.operation;
  if (function == ANY || function == ALL) function = function == ANY ? MAXIMUM : MINIMUM;
  if (!onnxReductions().contains(function))
    Spelling::refuse("Its function, number {}, is not known.", static_cast<int>(function));
  return s.add(onnxReductions().at(function), {s.input(), s.listOr(1, reduction.dim)},
               {{"keepdims", int64_t{reduction.keepDims}}});
}

ValueId spellArgExtreme(const Spelling& s) {
  const auto& extreme = s.op.get<schema::ArgMaxT>();
  if (extreme.topK > 1 || extreme.outMaxVal != 0 || s.op.format() == Format::NC4HW4)
    Spelling::refuse("It is Caffe's kind, which gives ranks or values.");
  return s.asInt32(s.add(EnumNameOpType(s.op.type), {s.input()},
                         {{"axis", int64_t{extreme.axis}}, {"keepdims", int64_t{0}}}));
}

ValueIds spellTopK(const Spelling& s) {
  const Ints axis = s.has(2) ? s.ints(2) : Ints{-1};
  if (axis.size() != 1) Spelling::refuse("It takes one axis.");
  const OnnxOp op{"TopK",
                  {{"axis", axis[0]}, {"largest", int64_t{s.op.get<schema::TopKV2T>().largest}}}};
  const ValueIds top = s.builder.addMany(op, {s.input(), s.list(1)}, 2);
  return {top[0], s.asInt32(top[1])};
}

ValueId spellCast(const Spelling& s) {
  const schema::DataType to = s.op.get<schema::CastParamT>().dstT;
  if (elementOf(to) == ElementType::Unknown)
    Spelling::refuse("It casts to type {}, which is not known.", static_cast<int>(to));
  const ValueId x = to == schema::DataType::DT_BOOL
                        ? addCast(s.builder, s.input(), ElementType::Bool)
                        : s.input();
  return addCast(s.builder, x, elementOf(to));
}

ValueId spellSelect(const Spelling& s) {
  return s.add("Where", {addCast(s.builder, s.input(), ElementType::Bool), s.input(1), s.input(2)});
}

ValueId spellSoftmax(const Spelling& s) {
  return s.add("Softmax", {s.input()}, {{"axis", int64_t{s.op.get<schema::AxisT>().axis}}});
}

}  // namespace

const std::map<schema::Unary, std::string>& onnxUnaries() {
  using enum schema::Unary;
  static const std::map<schema::Unary, std::string> kTypes{
      {ABS, "Abs"},           {NEG, "Neg"},
      {FLOOR, "Floor"},       {CEIL, "Ceil"},
      {SQRT, "Sqrt"},         {EXP, "Exp"},
      {LOG, "Log"},           {SIN, "Sin"},
      {COS, "Cos"},           {TAN, "Tan"},
      {ASIN, "Asin"},         {ACOS, "Acos"},
      {ATAN, "Atan"},         {RECIPROCAL, "Reciprocal"},
      {BNLL, "Softplus"},     {SIGN, "Sign"},
      {ERF, "Erf"},           {SIGMOID, "Sigmoid"},
      {TANH, "Tanh"},         {HARDSWISH, "HardSwish"},
      {GELU_STANDARD, "Gelu"}};
  return kTypes;
}

const std::map<schema::Binary, std::string>& onnxBinaries() {
  using enum schema::Binary;
  static const std::map<schema::Binary, std::string> kTypes{
      {ADD, "Add"},         {SUB, "Sub"},
      {MUL, "Mul"},         {REALDIV, "Div"},
      {POW, "Pow"},         {MINIMUM, "Min"},
      {MAXIMUM, "Max"},     {EQUAL, "Equal"},
      {GREATER, "Greater"}, {GREATER_EQUAL, "GreaterOrEqual"},
      {LESS, "Less"},       {LESS_EQUAL, "LessOrEqual"}};
  return kTypes;
}

const std::map<schema::Reduction, std::string>& onnxReductions() {
  using enum schema::Reduction;
  static const std::map<schema::Reduction, std::string> kTypes{
      {SUM, "ReduceSum"},   {ASUM, "ReduceL1"},     {SUMSQ, "ReduceSumSquare"},
      {MEAN, "ReduceMean"}, {MAXIMUM, "ReduceMax"}, {MINIMUM, "ReduceMin"},
      {PROD, "ReduceProd"}};
  return kTypes;
}

Meanings arithmeticMeanings() {
  using enum OpType;
  using Is = OpCategory;
  return {
      {BinaryOp, {Is::Arithmetic, spellBinary}},
      {Eltwise, {Is::Arithmetic, spellEltwise}},
      {UnaryOp, {Is::Activation, spellUnary}},
      {Sigmoid, {Is::Activation, +[](const Spelling& s) { return s.add("Sigmoid", {s.input()}); }}},
      {TanH, {Is::Activation, +[](const Spelling& s) { return s.add("Tanh", {s.input()}); }}},
      {ReLU, {Is::Activation, spellRelu}},
      {ReLU6, {Is::Activation, spellClip}},
      {Softmax, {Is::Activation, spellSoftmax}},
      {Reduction, {Is::Pool, spellReduction}},
      {ArgMax, {Is::Pool, spellArgExtreme}},
      {ArgMin, {Is::Pool, spellArgExtreme}},
      {TopKV2, {Is::Pool, spellTopK}},
      {Cast, {Is::Conversion, spellCast}},
      {CastLike,
       {Is::Conversion,
        +[](const Spelling& s) { return addCast(s.builder, s.input(), s.type(1).realElement()); }}},
      {Select, {Is::Arithmetic, spellSelect}}};
}

}  // namespace lowerdeck::mnn
