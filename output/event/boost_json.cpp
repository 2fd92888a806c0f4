// This file compiles Boost.JSON's implementation, for the whole program. Boost.JSON reads events.
// nlohmann/json writes them, but parses too slowly for a report on the logs of many hosts.
#include <boost/json/src.hpp>
