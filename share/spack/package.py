"""A Spack recipe. Copy it to packages/ranktrace/ in a repository of yours; see docs/install.md."""
from spack.package import AutotoolsPackage, depends_on, variant, version


class Ranktrace(AutotoolsPackage):
    """Traces unmodified MPI and threaded programs, with hardware counters, to OTF2."""

    # There is no public download: the source is given with `spack dev-build`.
    has_code = False
    version("0.1.0")

    variant("papi", default=True, description="Read counters through PAPI")

    depends_on("c", type="build")
    depends_on("gmake", type="build")
    depends_on("autoconf", type="build")
    depends_on("automake", type="build")
    depends_on("uthash", type="build")
    depends_on("libiberty+pic", type="build")
    depends_on("mpi")
    depends_on("otf2@3:")
    depends_on("elfutils")
    depends_on("jansson")
    depends_on("libunwind")
    depends_on("papi@6:", when="+papi")

    def configure_args(self) -> list:
        spec = self.spec
        papi = f"--with-papi={spec['papi'].prefix}" if "+papi" in spec else "--without-papi"
        return [f"MPICC={spec['mpi'].mpicc}", f"--with-otf2={spec['otf2'].prefix}", papi]
