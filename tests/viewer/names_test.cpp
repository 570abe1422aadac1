#include "report/symbolize/names.hpp"

#include <gtest/gtest.h>

#include "report/symbolize/frames.hpp"

namespace mpireq::symbolize {
namespace {

TEST(Demangle, GivesTheNameThatWasWritten) {
  EXPECT_EQ(demangle("_ZN3app4stepEi.isra.0", false), "app::step(int)");
  EXPECT_EQ(demangle("_Zbroken", false), "_Zbroken");
  EXPECT_EQ(demangle("__halo_MOD_exchange", true), "halo::exchange");
  EXPECT_EQ(demangle("solve_.constprop.0", true), "solve");
  EXPECT_EQ(demangle("solve_", false), "solve_");
  EXPECT_EQ(demangle("Cblacs_", true), "Cblacs_");
}

TEST(ShortName, KeepsScopesAndOperators) {
  EXPECT_EQ(short_name("void a::B<std::map<int, int> >::f<3>(int (*)(char)) const &"),
            "a::B<>::f<>");
  EXPECT_EQ(short_name("(anonymous namespace)::name[abi:cxx11](int)"), "name");
  EXPECT_EQ(short_name("run(int)::{lambda(int)#1}::operator()(int) const"),
            "run::{lambda#1}::operator()");
  EXPECT_EQ(short_name("std::ostream& a::operator<< <int>(std::ostream&, int)"),
            "a::operator<< <>");
  EXPECT_EQ(short_name("a::B::operator bool() const"), "a::B::operator bool");
  EXPECT_EQ(short_name("a::B::operator->()"), "a::B::operator->");
  EXPECT_EQ(short_name("decltype (g(1)) f<int>(int)"), "f<>");
  EXPECT_EQ(short_name("apply_operator(int)"), "apply_operator");
  EXPECT_EQ(short_name("<module>"), "<module>");
  EXPECT_EQ(short_name("main program"), "main program");
}

bool is_dropped(const char* function, const char* routine = "MPI_Isend") {
  const Location first{.function = function};
  const Location caller{.function = "main"};
  Stack stack{&first, &caller};
  drop_mpi_frames(stack, routine);
  return stack.size() == 1;
}

TEST(MpiFrames, AreDroppedButTheUsersOwnAreNot) {
  for (const char* name : {"MPI_Isend", "PMPI_Isend", "mpi_isend_", "MPI_ISEND", "ompi_isend_f",
                           "mpi_isend_f08ts_", "MPI::Comm::Isend(void const*) const"}) {
    EXPECT_TRUE(is_dropped(name)) << name;
  }
  EXPECT_TRUE(is_dropped("MPI_Isend", "MPI_Isend_c"));
  for (const char* name :
       {"mpi_exchange", "mpi_isend_halo", "MPI_Finalize", "MPIGrid::send()", ""}) {
    EXPECT_FALSE(is_dropped(name)) << name;
  }
}

bool is_blamed(const char* path) {
  const Location first{.function = "post", .line = 1, .path = path};
  const Location caller{.function = "main", .line = 2, .path = "/src/main.cpp"};
  return user_frame({&first, &caller}) == 0;
}

TEST(UserFrame, LiesOutsideOurHeadersWhereverTheyAre) {
  for (const char* path : {"/opt/include/mpireq/request/wait.hpp", "mpireq/request/wait.hpp",
                           "/src/vendor/mpireq/request.hpp", "/p/mpireq/datatype/derived.hpp"}) {
    EXPECT_FALSE(is_blamed(path)) << path;
  }
  for (const char* path : {"/src/mpireq/app.hpp", "/src/mpireq/request.cpp", "request/wait.hpp",
                           "/src/not_mpireq/request/wait.hpp", "/src/mpireq/tests/request.hpp"}) {
    EXPECT_TRUE(is_blamed(path)) << path;
  }
}

TEST(UserFrame, IsToldByNamesWithoutLines) {
  const Location ours{.function = "void mpireq::wait_all<std::vector<int> >(std::vector<int>&)"};
  const Location standard{.function = "std::function<void ()>::operator()() const"};
  const Location users{.function = "exchange(mpireq::Request&)"};
  EXPECT_EQ(user_frame({&ours, &standard, &ours, &users, &users}), 3);
  EXPECT_EQ(user_frame({&users, &ours, &users}), 0);  // a callback
  EXPECT_EQ(user_frame({&ours}), 0);
}

}  // namespace
}  // namespace mpireq::symbolize
