// Calls MPI only through mpireq's headers.
#include <mpireq/request.hpp>
#include <vector>

int main(int argc, char** argv) {
  MPI_Init(&argc, &argv);
  std::vector<int> in(1);
  std::vector<mpireq::Request> requests;
  requests.push_back(mpireq::irecv(in, 0, 0, MPI_COMM_WORLD));              // BLAME
  requests.push_back(mpireq::isend(std::vector{1}, 0, 0, MPI_COMM_WORLD));  // BLAME
  mpireq::wait_all(requests);                                               // BLAME
  MPI_Finalize();
}
