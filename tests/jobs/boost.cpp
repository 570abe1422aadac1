// Boost.MPI keeps handles in objects of its own, and polls where a program would wait.
#include <boost/mpi/communicator.hpp>
#include <boost/mpi/environment.hpp>
#include <boost/mpi/nonblocking.hpp>
#include <boost/serialization/string.hpp>
#include <string>
#include <vector>

int main() {
  const boost::mpi::environment environment;
  const boost::mpi::communicator world;
  const int peer = 1 - world.rank();
  const int number = 7;
  const std::string text = "serialized";
  int number_in = 0;
  std::string text_in;
  std::vector<boost::mpi::request> requests{
      world.irecv(peer, 0, number_in), world.irecv(peer, 1, text_in), world.isend(peer, 0, number),
      world.isend(peer, 1, text)};
  requests.erase(boost::mpi::wait_any(requests.begin(), requests.end()).second);
  boost::mpi::wait_all(requests.begin(), requests.end());
  return number_in == number && text_in == text ? 0 : 1;
}
