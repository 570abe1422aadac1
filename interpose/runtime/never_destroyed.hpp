// For globals: a program may call MPI from its own static destructors, after ours would have run.
#pragma once

namespace mpireq::runtime {

// Use it as `auto&& name = NeverDestroyed<T>().value`. Unlike `new`, that cannot fail while the
// library is being loaded, where nothing would catch it.
template <class T>
union NeverDestroyed {
  NeverDestroyed() : value() {}
  ~NeverDestroyed() {}

  T value;
};

}  // namespace mpireq::runtime
