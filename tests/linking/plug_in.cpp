// A module that exports C functions alone. Two copies of it are loaded, and share an array.
#include "shared.hpp"

extern "C" {

EXPORTED void* make_array() {
  return new checked_ints(ferry::zeros<int>(ferry::checked_backend{}, 4));
}

EXPORTED void add_to(void* array, int amount) {
  ferry::launch(add, 4, *static_cast<checked_ints*>(array), amount);
}

EXPORTED int first_of(void* array) { return ferry::to_host(*static_cast<checked_ints*>(array))[0]; }
}
