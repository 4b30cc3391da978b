// A class with a string, a hierarchy and raw pointers reaches a kernel as itself.
#include <ferry/ferry.hpp>
#include <memory>
#include <string>
#include <vector>

#include "expect.hpp"

struct Animal {
  virtual ~Animal() = default;
  FERRY_FN virtual int legs() const = 0;
  std::string name;
};

struct Bird final : Animal {
  FERRY_FN int legs() const override { return 2; }
};
FERRY_CLASS(Bird, name);

struct Centipede final : Animal {
  FERRY_FN int legs() const override { return 2 * segments; }
  int segments = 15;
};
FERRY_CLASS(Centipede, name, segments);

FERRY_DERIVED(Animal, Bird, Centipede);

struct Farm {
  std::vector<std::shared_ptr<Animal>> animals;
  const Animal* favourite;
  int* shoes;
};
FERRY_CLASS(Farm, animals, favourite, sized(shoes, animals.size()));

FERRY_KERNEL(count_shoes, ferry::index_t i, Farm& farm) {
  Animal* const animal = ferry::raw(farm.animals[i]);
  farm.shoes[i] = ferry::visit(animal, [](const auto& real) { return real.legs(); });
  if (animal == farm.favourite) animal->name[animal->name.size() - 1] = '!';
}

int main() {
  ferry::for_each_backend([](auto backend) {
    int shoes[2]{};
    Farm farm{{std::make_shared<Bird>(), std::make_shared<Centipede>()}, nullptr, shoes};
    farm.animals[0]->name = "a name that no string keeps in its own bytes";
    farm.animals[1]->name = "Tom.";
    farm.favourite = farm.animals[1].get();

    auto sent = ferry::adapt(backend, farm);
    ferry::launch(count_shoes, 2, sent);
    ferry::copy(farm, sent);
    EXPECT(shoes[0] == 2 && shoes[1] == 30 && farm.animals[0]->name.ends_with("own bytes"));
    EXPECT(farm.favourite == farm.animals[1].get() && farm.favourite->name == "Tom!");
  });
}
