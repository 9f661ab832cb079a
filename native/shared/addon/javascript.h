// Carries values, objects, errors and slow work across the border to JavaScript.
#pragma once

#include <napi.h>

#include <exception>
#include <functional>
#include <memory>
#include <utility>
#include <vector>

#include "shared/addon/call-error.h"
#include "shared/addon/held.h"

namespace clscope {

using Info = Napi::CallbackInfo;

template <class Number = size_t>
Number toInteger(const Napi::Value& value) {
  return static_cast<Number>(value.As<Napi::Number>().Int64Value());
}

inline bool toBool(const Napi::Value& value) { return value.ToBoolean(); }
inline std::string toText(const Napi::Value& value) { return value.As<Napi::String>(); }

inline Bytes toBytes(const Napi::Value& value) {
  const auto array = value.As<Napi::Uint8Array>();
  return {array.Data(), array.Data() + array.ElementLength()};
}

// An absent list counts as an empty one.
template <class Convert>
auto toList(const Napi::Value& value, Convert convert) {
  std::vector<decltype(convert(value))> items;
  if (value.IsUndefined()) return items;
  const auto array = value.As<Napi::Array>();
  for (uint32_t i = 0; i < array.Length(); i++) items.push_back(convert(array.Get(i)));
  return items;
}

template <class Items, class Convert>
Napi::Array fromList(Napi::Env env, const Items& items, Convert convert) {
  Napi::Array array = Napi::Array::New(env, items.size());
  for (uint32_t i = 0; i < items.size(); i++) array.Set(i, convert(items[i]));
  return array;
}

template <class Number>
Napi::TypedArrayOf<Number> fromNumbers(Napi::Env env, const std::vector<Number>& numbers) {
  auto array = Napi::TypedArrayOf<Number>::New(env, numbers.size());
  std::copy(numbers.begin(), numbers.end(), array.Data());
  return array;
}

template <class Number, class Row, class Get>
Napi::TypedArrayOf<Number> columnOf(Napi::Env env, const std::vector<Row>& rows, Get get) {
  auto array = Napi::TypedArrayOf<Number>::New(env, rows.size());
  for (size_t i = 0; i < rows.size(); i++)
    array[i] = static_cast<Number>(std::invoke(get, rows[i]));
  return array;
}

// JavaScript holds a share of an object, and can give it up without waiting for the collector.
using Share = std::shared_ptr<Held>;

inline Napi::Value wrap(Napi::Env env, Share object) {
  return Napi::External<Share>::New(env, new Share(std::move(object)),
                                    [](Napi::Env, Share* share) { delete share; });
}

inline Share& shareOf(const Napi::Value& handle) {
  return *handle.As<Napi::External<Share>>().Data();
}

template <class Object>
std::shared_ptr<Object> unwrap(const Napi::Value& handle) {
  auto object = std::dynamic_pointer_cast<Object>(shareOf(handle));
  if (!object) throw std::logic_error("the handle was released, or is of another kind");
  return object;
}

inline Napi::Error toError(Napi::Env env, const std::exception_ptr& thrown) {
  try {
    std::rethrow_exception(thrown);
  } catch (const Napi::Error& error) {
    return error;
  } catch (const CallError& failure) {
    Napi::Error error = Napi::Error::New(env, failure.what());
    error.Set("call", failure.call);
    error.Set("status", static_cast<double>(failure.status));
    if (failure.operation) error.Set("operation", static_cast<double>(*failure.operation));
    if (failure.argument) error.Set("argument", static_cast<double>(*failure.argument));
    return error;
  } catch (const std::exception& failure) {
    return Napi::Error::New(env, failure.what());
  }
}

template <class Body>
Napi::Function functionOf(Napi::Env env, Body body) {
  return Napi::Function::New(env, [body](const Napi::CallbackInfo& info) {
    try {
      return body(info);
    } catch (const std::exception&) {
      throw toError(info.Env(), std::current_exception());
    }
  });
}

#define CLSCOPE_EXPORT(name) exports[#name] = ::clscope::functionOf(exports.Env(), name)

// Does `work` on another thread, and resolves with what `present` makes of its result.
template <class Work, class Present>
Napi::Value inBackground(Napi::Env env, Work work, Present present) {
  class Worker : public Napi::AsyncWorker {
   public:
    Worker(Napi::Promise::Deferred deferred, Work work, Present present)
        : AsyncWorker(deferred.Env()),
          deferred_(deferred),
          work_(std::move(work)),
          present_(present) {}

   private:
    void Execute() override {
      try {
        result_ = work_();
      } catch (const std::exception&) {
        thrown_ = std::current_exception();
      }
    }

    void OnOK() override {
      if (thrown_) return deferred_.Reject(toError(Env(), thrown_).Value());
      deferred_.Resolve(present_(Env(), std::move(result_)));
    }

    Napi::Promise::Deferred deferred_;
    Work work_;
    Present present_;
    std::invoke_result_t<Work> result_{};
    std::exception_ptr thrown_;
  };

  const auto deferred = Napi::Promise::Deferred::New(env);
  (new Worker(deferred, std::move(work), present))->Queue();
  return deferred.Promise();
}

}  // namespace clscope
