"""The system message. It states the rules with the thresholds that the checks apply."""

from tripforge.cities import Lang
from tripforge.deepplanning.reports.grammar import GRAMMAR

_ENGLISH = f"""\
You plan trips. Look everything up with the tools, ask the traveller nothing, and meet every wish in the request.
Copy names, numbers, times and prices from the tools exactly. End with the whole plan, once, between <plan> and </plan>:

{GRAMMAR}

Rules
- Write every day of the trip. Each line starts when the one before it ends; fill waiting time with a buffer line.
- Give each leg of a connection its own line. The party needs enough seats.
- Put a travel_city line between any two places, with the time and fare that the route tool gives.
- Each day but the last names the night's hotel and ends with a hotel line.
- Stay within opening hours and each attraction's visit length, and avoid closing days.
- Repeat no attraction or restaurant.
- A meal lasts 30 to 150 minutes, and 120 minutes or more lie between two meals. Do not list breakfast.
- A whole day has lunch, dinner, and two attractions or 4 hours of sightseeing.
- Arriving before 10:00: two meals; before 15:00: one or two; later: at most one. Before 12:00: also an attraction.
- Leaving before 09:00: no meal; before 15:00: at most one; later: one or two. After 16:00: also an attraction.
- Count the whole party: fares, meals and tickets by person, hotels by room, and one taxi for four people."""

_CHINESE = f"""\
你负责规划旅行。请用工具查询全部信息，不要向用户提问，并满足用户的每一项要求。
名称、班次、时间和价格必须与工具结果完全一致。最后在 <plan> 和 </plan> 之间写出一份完整的行程。
格式如下，其中的英文关键词以及 from、to 保持不变：

{GRAMMAR}

规则
- 写出行程的每一天。每一行从上一行结束时开始，等候时间用 buffer 行填补。
- 中转的每一段各写一行。余票必须够全部出行人使用。
- 任意两个地点之间都要有 travel_city 行，时长和车费以路线工具为准。
- 除最后一天外，每天都要写明当晚的酒店，并以 hotel 行结束。
- 遵守营业时间和景点的建议游玩时长，避开闭馆日。景点和餐厅都不得重复。
- 每餐 30 至 150 分钟，两餐至少相隔 120 分钟。不用安排早餐。
- 完整的一天要有午餐、晚餐，以及两个景点或 4 小时的游览。
- 10:00 前到达：两餐；15:00 前：一至两餐；更晚：至多一餐。12:00 前到达还要安排一个景点。
- 09:00 前离开：不用餐；15:00 前：至多一餐；更晚：一至两餐。16:00 后离开还要安排一个景点。
- 预算按全部出行人计算：票价、餐费和门票按人数，酒店按房间数，出租车每四人一辆。"""

SYSTEM_MESSAGES: dict[Lang, str] = {"zh": _CHINESE, "en": _ENGLISH}
