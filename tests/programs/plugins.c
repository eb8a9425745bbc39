// plugins FUNCTION LIBRARY... [-- ARGUMENT]: loads each library privately, calls the function as if
// it were main, and unloads it. With -DWITH_MPI it does so between MPI_Init and MPI_Finalize.
#include <dlfcn.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>
#ifdef WITH_MPI
#include <mpi.h>
#endif

int main(int argc, char **argv)
{
    int end = 2, result = 0;
    while (end < argc && strcmp(argv[end], "--") != 0)
        end++;
#ifdef WITH_MPI
    int flags = RTLD_NOW;
    MPI_Init(NULL, NULL);
#else
    int flags = RTLD_NOW | RTLD_NODELETE; // libgomp's threads outlive it
#endif
    for (int i = 2; i < end; i++) {
        void *library = dlopen(argv[i], flags);
        if (!library)
            return fprintf(stderr, "%s\n", dlerror());
        int (*function)(int, char **) = (int (*)(int, char **))dlsym(library, argv[1]);
        char folder[4096];
        // The library's path may be relative.
        result |= !getcwd(folder, sizeof folder) || chdir("/") ||
                  function(argc - end, argv + end) || chdir(folder);
        dlclose(library);
    }
#ifdef WITH_MPI
    MPI_Finalize();
#endif
    return result;
}
