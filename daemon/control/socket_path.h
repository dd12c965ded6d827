#pragma once

#include <string>
#include <vector>

namespace ispd {

/// The user's own folder and the system's. An instance's socket is NAME/control in one of them.
std::vector<std::string> socketFolders();

/// The socket of the running instance of that name, or of the only one if the name is empty.
/// Throws Error if there is none, and InputError if there are several.
std::string socketPath(const std::string& instance,
                       const std::vector<std::string>& folders = socketFolders());

/// Where `ispd run` listens unless told otherwise. Makes the folder, or throws Error.
std::string defaultSocketPath(const std::string& configPath);

}  // namespace ispd
