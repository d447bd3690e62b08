#pragma once

#include <memory>

#include "base/arena.h"

namespace iskra {

/// The thread's arena, on loan for one call of the API. A call within a call gets a new one.
class Workspace {
 public:
  explicit Workspace(MemoryTracker* tracker = nullptr) : arena_(std::move(home_)) {
    if (!arena_) arena_ = std::make_unique<Arena>();
    arena_->reset(tracker);
  }
  Workspace(const Workspace&) = delete;
  Workspace& operator=(const Workspace&) = delete;
  ~Workspace() {
    arena_->reset(nullptr);
    home_ = std::move(arena_);
  }

  Arena& operator*() const { return *arena_; }
  Arena* operator->() const { return arena_.get(); }

 private:
  static std::unique_ptr<Arena>& thread_home() {
    thread_local std::unique_ptr<Arena> arena;
    return arena;
  }

  std::unique_ptr<Arena>& home_ = thread_home();
  std::unique_ptr<Arena> arena_;
};

}  // namespace iskra
