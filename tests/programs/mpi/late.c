// Links to no MPI. Loads the library that it is given, and asks it for functions by name.
//
//     late LIBRARY FUNCTION...
//
// Each function is called with two null arguments.
#include <dlfcn.h>
#include <stdio.h>

int main(int count, char **arguments)
{
    void *library = dlopen(arguments[1], RTLD_NOW | RTLD_LOCAL);
    for (int i = 2; library && i < count; i++) {
        int (*function)(void *, void *) = dlsym(library, arguments[i]);
        if (!function || function(NULL, NULL) != 0)
            return 1;
    }
    return !library || dlerror();
}
