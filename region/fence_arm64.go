//go:build !purego

package region

// Fence keeps all earlier loads and stores before all later ones. An atomic swap
// would not: before ARMv8.1 it is a load and a store, and others can pass between them.
func Fence()
