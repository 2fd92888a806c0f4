// The one compiled copy of Boost.JSON, which reads events. nlohmann/json writes them, but parses
// too slowly for a report over a fleet's logs.
#include <boost/json/src.hpp>
