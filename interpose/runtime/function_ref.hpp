// Refers to a lambda, for a function that is not inlined into its caller.
#pragma once

namespace mpireq::runtime {

template <class Result, class... Parameters>
class FunctionRef {
 public:
  template <class Function>
  FunctionRef(const Function& function)  // NOLINT(google-explicit-constructor)
      : function_(&function), call_([](const void* it, Parameters... values) -> Result {
          return (*static_cast<const Function*>(it))(values...);
        }) {}
  Result operator()(Parameters... values) const { return call_(function_, values...); }

 private:
  const void* function_;
  Result (*call_)(const void*, Parameters...);
};

}  // namespace mpireq::runtime
