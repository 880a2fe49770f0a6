#include "core/tensor/constant.h"

#include <list>
#include <mutex>
#include <optional>
#include <unordered_map>

#include "core/tensor/movement.h"

namespace lowerdeck {
namespace {

// Computed constants. The least recently used go first, and before them those that were loaded only
// to compute another: float weights must not push out their own codes.
class ConstantCache {
 public:
  static ConstantCache& instance() {
    static auto* cache = new ConstantCache;  // Never destroyed: static constants may outlive it.
    return *cache;
  }

  std::optional<Tensor> find(const void* key, bool isOperand) {
    const std::scoped_lock lock(mutex_);
    const auto found = index_.find(key);
    if (found == index_.end()) return std::nullopt;
    if (!isOperand) entries_.splice(entries_.begin(), entries_, found->second);
    return found->second->second;
  }

  void insert(const void* key, const Tensor& tensor, bool isOperand) {
    const std::scoped_lock lock(mutex_);
    if (index_.contains(key)) return;
    index_[key] = entries_.emplace(isOperand ? entries_.end() : entries_.begin(), key, tensor);
    bytes_ += std::ssize(tensor.bytes());
    trim();
  }

  void erase(const void* key) {
    const std::scoped_lock lock(mutex_);
    drop(key);
  }

  int64_t setBudget(int64_t bytes) {
    const std::scoped_lock lock(mutex_);
    const int64_t previous = std::exchange(budget_, bytes);
    trim();
    return previous;
  }

 private:
  using Entries = std::list<std::pair<const void*, Tensor>>;

  void drop(const void* key) {
    const auto entry = index_.extract(key);
    if (!entry) return;
    bytes_ -= std::ssize(entry.mapped()->second.bytes());
    entries_.erase(entry.mapped());
  }

  void trim() {
    while (bytes_ > budget_) drop(entries_.back().first);
  }

  std::mutex mutex_;
  Entries entries_;
  std::unordered_map<const void*, Entries::iterator> index_;
  int64_t bytes_ = 0;
  int64_t budget_ = int64_t{256} << 20;
};

// Counts the loads that this thread is in.
class Loading {
 public:
  Loading() { ++depth; }
  ~Loading() { --depth; }
  static bool isNested() { return depth > 1; }

 private:
  static inline thread_local int depth = 0;
};

}  // namespace

struct Constant::State {
  ElementType element;
  Shape shape;
  Tensor held;                      // Unless `compute` is set.
  std::function<Tensor()> compute;  // Its result is cached under this state's address.
  // For a transpose. A further one starts from `untransposed`, so there and back costs nothing.
  Constant untransposed;
  Permutation permutation;

  ~State() {
    if (compute) ConstantCache::instance().erase(this);
  }
};

Constant::Constant(Tensor tensor) {
  auto state = std::make_shared<State>();
  state->element = tensor.element();
  state->shape = tensor.shape();
  state->held = std::move(tensor);
  state_ = std::move(state);
}

Constant Constant::derived(ElementType element, Shape shape, std::function<Tensor()> compute) {
  // Holding a small tensor is cheaper than remembering how to compute it. Shapes and axes are then
  // at hand for descriptions too, whatever has become of their file.
  constexpr int64_t kSmallBytes = 1024;
  if (elementCount(shape) * sizeOf(element) <= kSmallBytes) {
    Tensor tensor = compute();
    CHECK(tensor.element() == element && tensor.shape() == shape);
    return tensor;
  }
  auto state = std::make_shared<State>();
  state->element = element;
  state->shape = std::move(shape);
  state->compute = std::move(compute);
  Constant constant;
  constant.state_ = std::move(state);
  return constant;
}

ElementType Constant::element() const {
  CHECK(state_ != nullptr);
  return state_->element;
}

const Shape& Constant::shape() const {
  CHECK(state_ != nullptr);
  return state_->shape;
}

Tensor Constant::load() const {
  CHECK(state_ != nullptr);
  if (!state_->compute) return state_->held;
  const Loading loading;
  ConstantCache& cache = ConstantCache::instance();
  if (std::optional<Tensor> cached = cache.find(state_.get(), Loading::isNested())) return *cached;
  Tensor tensor = state_->compute();
  CHECK(tensor.element() == element() && tensor.shape() == shape());
  cache.insert(state_.get(), tensor, Loading::isNested());
  return tensor;
}

Constant Constant::reshaped(Shape shape) const {
  if (shape == this->shape()) return *this;
  if (!state_->compute) return state_->held.reshaped(std::move(shape));
  CHECK(elementCount(shape) == size());
  return derived(element(), shape, [from = *this, shape] { return from.load().reshaped(shape); });
}

Constant Constant::transposed(const Permutation& permutation) const {
  if (isIdentity(permutation)) return *this;
  if (state_->untransposed) {
    return state_->untransposed.transposed(composed(state_->permutation, permutation));
  }
  Constant result = derived(element(), permuted(shape(), permutation), [from = *this, permutation] {
    return transpose(from.load(), permutation);
  });
  if (result.state_->compute) {
    State& fresh = const_cast<State&>(*result.state_);  // Nothing shares it yet.
    fresh.untransposed = *this;
    fresh.permutation = permutation;
  }
  return result;
}

Constant Constant::castTo(ElementType element) const {
  if (element == this->element()) return *this;
  return derived(element, shape(), [from = *this, element] { return cast(from.load(), element); });
}

int64_t Constant::setCacheBudget(int64_t bytes) {
  return ConstantCache::instance().setBudget(bytes);
}

}  // namespace lowerdeck
