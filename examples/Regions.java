// Names a region, counts its page faults, and records them as a metric. It needs JNA.
import com.sun.jna.Library;
import com.sun.jna.Memory;
import com.sun.jna.Native;
import com.sun.jna.Pointer;
import com.sun.jna.ptr.PointerByReference;

public class Regions
{
    public interface Api extends Library
    {
        void ranktrace_region_begin(String name);
        void ranktrace_region_end(String name);
        void ranktrace_metric(String name, double value);
        int ranktrace_counters_open(PointerByReference counters, String list, int flags);
        int ranktrace_counters_start(Pointer counters);
        int ranktrace_counters_read(Pointer counters, double[] values, int capacity);
        void ranktrace_counters_close(Pointer counters);
        String ranktrace_counters_message();
    }

    static final Api API = Native.load("ranktrace-api", Api.class);

    static void require(int error)
    {
        if (error != 0)
            throw new IllegalStateException(API.ranktrace_counters_message());
    }

    public static void main(String[] arguments)
    {
        PointerByReference opened = new PointerByReference();
        require(API.ranktrace_counters_open(opened, "perf::PAGE-FAULTS", 0));
        Pointer counters = opened.getValue();
        require(API.ranktrace_counters_start(counters));
        API.ranktrace_region_begin("touch pages");
        try {
            new Memory(1 << 20).clear();
        } finally {
            API.ranktrace_region_end("touch pages");
        }
        double[] faults = new double[1];
        require(API.ranktrace_counters_read(counters, faults, 1));
        API.ranktrace_counters_close(counters);
        API.ranktrace_metric("page faults", faults[0]);
        System.out.printf("%.0f page faults%n", faults[0]);
    }
}
