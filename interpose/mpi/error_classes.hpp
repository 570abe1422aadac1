// MPI's error classes, with their names and the library's own words for them.
#pragma once

#include <string>
#include <string_view>

namespace mpireq::mpi {

// Once MPI has started. It may not be asked any more while it is ending the job.
void learn_error_classes();

// "MPI_ERR_COUNT: Invalid count argument". A `fatal` one may be any number that a callback
// returned.
std::string describe_error_class(int error_class, bool fatal);

// The class whose words a message of the library's begins with, or MPI_ERR_UNKNOWN.
int error_class_in(std::string_view message);

// Whether MPI gives this class when another process has died.
bool may_follow_a_death(int error_class);

}  // namespace mpireq::mpi
