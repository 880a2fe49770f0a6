#pragma once

#include <vector>

#include "core/project/recipe.h"

namespace lowerdeck {

// Undo is a list of recipes.
class RecipeHistory {
 public:
  explicit RecipeHistory(const Recipe& first = {}) : recipes_{first}, saved_(first) {}

  const Recipe& current() const { return recipes_[position_]; }
  bool canUndo() const { return position_ > 0; }
  bool canRedo() const { return position_ + 1 < recipes_.size(); }
  bool isModified() const { return current() != saved_; }

  void push(Recipe recipe) {
    recipes_.resize(++position_);
    recipes_.push_back(std::move(recipe));
  }
  void undo() { position_ -= canUndo() ? 1 : 0; }
  void redo() { position_ += canRedo() ? 1 : 0; }
  void markSaved() { saved_ = current(); }

 private:
  std::vector<Recipe> recipes_;
  size_t position_ = 0;
  Recipe saved_;
};

}  // namespace lowerdeck
