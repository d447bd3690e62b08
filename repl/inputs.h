// What the command line gives a session, for scripts and tests alike.
#pragma once

#include <map>
#include <memory>
#include <string>

#include "arguments.h"
#include "session/session.h"

namespace iskra {

std::shared_ptr<const TableFile> add_table(Session& session, const TableArgument& table);
Parameters bind_parameters(const Session& session, const std::map<std::string, std::string>& literals);

/// A table is read more than once, so this copies each that is `-` or a pipe to a file without a name.
void spool_pipes(std::vector<TableArgument>& tables);

}  // namespace iskra
