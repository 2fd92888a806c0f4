// Compiles Boost.URL's implementation, for the whole program.
#include <boost/url/src.hpp>
