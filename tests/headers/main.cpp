// All the cases in one program, which compiles faster than several. Usage: main MODE
#include <string_view>

#include "cases/callbacks.hpp"
#include "cases/datatypes.hpp"
#include "cases/errors.hpp"
#include "cases/flavors.hpp"
#include "cases/waits.hpp"

namespace {

// An attribute's destructor shows when MPI frees a datatype.
void count_frees(MPI_Datatype datatype, int& frees) {
  const auto freed = [](MPI_Datatype /*type*/, int /*key*/, void* counter, void* /*state*/) -> int {
    ++*static_cast<int*>(counter);
    return MPI_SUCCESS;
  };
  int key = MPI_KEYVAL_INVALID;
  MPI_Type_create_keyval(MPI_TYPE_NULL_COPY_FN, freed, &key, nullptr);
  MPI_Type_set_attr(datatype, key, &frees);
  MPI_Type_free_keyval(&key);
}

int sessions() {
#ifdef MPI_SESSION_NULL
  MPI_Session session = MPI_SESSION_NULL;
  MPI_Group group = MPI_GROUP_NULL;
  MPI_Comm comm = MPI_COMM_NULL;
  MPI_Session_init(MPI_INFO_NULL, MPI_ERRORS_RETURN, &session);
  MPI_Group_from_session_pset(session, "mpi://SELF", &group);
  MPI_Comm_create_from_group(group, "headers", MPI_INFO_NULL, MPI_ERRORS_RETURN, &comm);
  MPI_Group_free(&group);
  const std::array sent{cases::Particle{'a', {1, 2, 3}, {}}};
  std::array<cases::Particle, 1> received{};
  {
    const std::array requests{mpireq::irecv(received, 0, 0, comm), mpireq::isend(sent, 0, 0, comm)};
  }
  EXPECT(received == sent);
  int frees = 0;
  count_frees(mpireq::datatype_of<int[7]>(), frees);
  mpireq::free_datatypes();
  EXPECT(frees == 1);
  MPI_Comm_free(&comm);
  MPI_Session_finalize(&session);
  std::puts("done");
#endif
  return 0;
}

}  // namespace

int main(int argc, char** argv) try {
  const std::string_view mode = argc == 2 ? argv[1] : "";
  if (mode == "sessions") return sessions();
  int provided = 0;
  // With threads, Open MPI 4's own MPI_Waitall hangs on a request that has already failed.
  const int wanted = mode == "errors" ? MPI_THREAD_SINGLE : MPI_THREAD_MULTIPLE;
  MPI_Init_thread(&argc, &argv, wanted, &provided);
  EXPECT(provided >= wanted);

  std::array<cases::Particle, 1> never{};
  mpireq::Request late;
  if (mode == "errors") {
    cases::errors();
  } else if (mode == "noisy") {
    cases::noisy_destruction();
  } else if (mode == "late") {
    late = mpireq::isend(never, MPI_PROC_NULL, 0, MPI_COMM_SELF);
  } else {
    cases::waits();
    cases::callbacks();
    cases::flavors(mode == "loaded");
    cases::datatypes();
  }

  int frees = 0;
  count_frees(mpireq::datatype_of<int[7]>(), frees);
  MPI_Finalize();
  EXPECT(frees == 1);
  std::puts("done");
} catch (const std::exception& error) {
  cases::expect(false, "no exception", error.what(), 0);
}
