#pragma once

#include <algorithm>
#include <array>
#include <cstring>
#include <string>
#include <vector>

#include "shared/opencl.h"

namespace clscope::recorder {

// The functions beneath the recorder: the next layer, or the loader.
inline OpenClApi driver{};

// The answer of a clGet…Info function, whose leading arguments are `keys`; zero where it fails.
template <typename Value, typename Query, typename... Keys>
Value info(Query query, Keys... keys) {
  Value value{};
  return query(keys..., sizeof(Value), &value, nullptr) == CL_SUCCESS ? value : Value{};
}

template <typename Value, typename Query, typename... Keys>
std::vector<Value> infoList(Query query, Keys... keys) {
  size_t bytes = 0;
  if (query(keys..., 0, nullptr, &bytes) != CL_SUCCESS || bytes == 0) return {};
  std::vector<Value> values(bytes / sizeof(Value));
  if (query(keys..., bytes, values.data(), nullptr) != CL_SUCCESS) return {};
  return values;
}

template <typename Query, typename... Keys>
std::string infoText(Query query, Keys... keys) {
  std::vector<char> text = infoList<char>(query, keys...);
  text.push_back('\0');
  return text.data();
}

// The whole of an image, as the `region` of a transfer.
inline std::array<size_t, 3> regionOfImage(cl_mem image, cl_mem_object_type type) {
  const auto size = [&](cl_image_info name) {
    return std::max<size_t>(info<size_t>(driver.clGetImageInfo, image, name), 1);
  };
  return {size(CL_IMAGE_WIDTH),
          size(type == CL_MEM_OBJECT_IMAGE1D_ARRAY ? CL_IMAGE_ARRAY_SIZE : CL_IMAGE_HEIGHT),
          size(type == CL_MEM_OBJECT_IMAGE2D_ARRAY ? CL_IMAGE_ARRAY_SIZE : CL_IMAGE_DEPTH)};
}

// Answers a clGet…Info call in the driver's place.
inline cl_int answer(const void* bytes, size_t size, size_t room, void* value, size_t* sizeOut) {
  if (value != nullptr && room < size) return CL_INVALID_VALUE;
  if (value != nullptr && size > 0) std::memcpy(value, bytes, size);
  if (sizeOut != nullptr) *sizeOut = size;
  return CL_SUCCESS;
}

}  // namespace clscope::recorder
