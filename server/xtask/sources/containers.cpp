// Standard containers of COPIES distinct types, so that the IR grows in proportion.
#include <algorithm>
#include <map>
#include <memory>
#include <string>
#include <utility>
#include <vector>

template <int Kind> struct Record {
  std::string name;
  int score;
  bool operator<(const Record &other) const { return score < other.score; }
};

template <int Kind> int rank(int count) {
  std::vector<Record<Kind>> records;
  for (int index = 0; index < count; index++) records.push_back({std::to_string(index), index * Kind % 7});
  std::sort(records.begin(), records.end());
  std::map<int, std::shared_ptr<Record<Kind>>> best;
  for (auto &record : records) best[record.score] = std::make_shared<Record<Kind>>(record);
  return best.size();
}

template <int... Kinds> int rank_all(int count, std::integer_sequence<int, Kinds...>) {
  int ranks[] = {rank<Kinds>(count)...};
  return ranks[count % COPIES];
}

int main(int count, char **) { return rank_all(count, std::make_integer_sequence<int, COPIES>()); }
