package gclog

// The line "Version: BUILD (gcrig COLLECTOR, CLOCK)" tells a run's log from a JVM's.
const (
	gcrigNote     = "gcrig "
	simulatedNote = "simulated time"
)
