#pragma once

namespace clscope {

// What JavaScript can hold a handle to.
struct Held {
  Held() = default;
  Held(const Held&) = delete;
  Held& operator=(const Held&) = delete;
  virtual ~Held() = default;
};

}  // namespace clscope
