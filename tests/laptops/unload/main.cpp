// Ferry's threads run a DLL's code, so that DLL must stay loaded after FreeLibrary.
#include <windows.h>

#include <bit>

int main() {
  const HMODULE library = LoadLibraryA("library.dll");
  const auto last_number = std::bit_cast<int (*)(int)>(GetProcAddress(library, "last_number"));
  if (last_number(1'000'000) != 999'999) return 1;
  FreeLibrary(library);
  return GetModuleHandleA("library.dll") != nullptr ? 0 : 2;
}
