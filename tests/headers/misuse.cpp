// Compiles as it is. With -DWRONG, each MISUSE takes its second form, which must be refused with
// the words of the comment above it.
#include <list>
#include <mpireq/request.hpp>

#ifdef WRONG
#define MISUSE(right, wrong) wrong
#else
#define MISUSE(right, wrong) right
#endif

struct Point {
  int x, y;
};
MPIREQ_STRUCT(Point, x, y);

struct Bare {
  int x;
};

struct Node {
  int value;
  Node* next;
};
MISUSE(MPIREQ_STRUCT(Node, value), MPIREQ_STRUCT(Node, value, next));

struct Twice {
  int x, y;
};
MISUSE(MPIREQ_STRUCT(Twice, x, y), MPIREQ_STRUCT(Twice, x, x));

struct Padded {
  double value;
  char unit;
};
template <>
struct mpireq::Mapping<Padded> : mpireq::Mapping<MISUSE(std::complex<double>, double)> {};

void types() {
  // send what it points to
  (void)mpireq::datatype_of<MISUSE(int, int*)>();
  // has no MPI datatype; name its members with MPIREQ_STRUCT
  (void)mpireq::datatype_of<MISUSE(Point, Bare)>();
  // send what it points to
  (void)mpireq::datatype_of<std::tuple<int, std::array<MISUSE(char, char*), 2>>>();
  // send what it points to
  (void)mpireq::datatype_of<Node>();
  // name each once
  (void)mpireq::datatype_of<Twice>();
  // a type of another size
  (void)mpireq::datatype_of<Padded>();
}

void buffers(std::vector<int>& data, const std::vector<long>& fixed, std::list<int>& scattered) {
  // pass a writable range
  mpireq::wait(mpireq::irecv(MISUSE(data, fixed), 0, 0, MPI_COMM_SELF));
  // give it a name
  mpireq::wait(mpireq::irecv(MISUSE(data, std::vector<char>(1)), 0, 0, MPI_COMM_SELF));
  // no matching function
  mpireq::wait(mpireq::isend(MISUSE(fixed, scattered), 0, 0, MPI_COMM_SELF));
}

void requests(mpireq::Request& basic, mpireq::PersistentRequest& persistent,
              mpireq::PartitionedRequest& partitioned, mpireq::GeneralizedRequest& generalized,
              std::span<mpireq::Request> range, std::span<const mpireq::Request> fixed) {
  // deleted
  const mpireq::Request copy = MISUSE(std::move(range[0]), basic);
  // no member named 'start'
  MISUSE(persistent, basic).start();
  // no member named 'complete'
  MISUSE(generalized, persistent).complete();
  // cancel
  MISUSE(persistent, partitioned).cancel();
  // no matching function
  mpireq::wait_any(MISUSE(range, fixed));
  // no matching function
  mpireq::start_all(MISUSE(std::span(&partitioned, 1), range));
}
